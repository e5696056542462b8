/** Saves a diagram as a file that stands alone: whole, at full size, in the colours of the theme. */
import { download } from "../download";
import type { Size } from "./geometry";
import { MARGIN } from "./viewport";

const SVG = "http://www.w3.org/2000/svg";
const COLOURS = ["fill", "stroke"];
const SHAPE = ["stroke-width", "stroke-dasharray", "stroke-linecap", "stroke-linejoin", "opacity"];
const TEXT = [
  "paint-order",
  "stroke-width",
  "font-family",
  "font-size",
  "font-weight",
  "font-style",
  "text-anchor",
];
const GEOMETRY = new Set(["d", "x", "y", "width", "height", "rx", "cx", "cy", "r", "transform"]);
/** What XML cannot hold, and a name can. */
const NOT_XML = /[^\t\n\r\u0020-\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/gu;
/** Browsers refuse a canvas with a much longer side. */
const LONGEST_SIDE = 8192;

export type PictureFormat = "svg" | "png";

export async function savePicture(
  surface: SVGSVGElement,
  content: Size,
  title: string,
  format: PictureFormat,
) {
  const size = { width: content.width + 2 * MARGIN.side, height: content.height + MARGIN.top + MARGIN.side };
  const markup = standalone(surface, size, title);
  const name = `${[...title.replace(/[^\p{L}\p{N}]+/gu, " ").trim()].slice(0, 80).join("")}.${format}`;
  if (format === "svg") download(name, markup, "image/svg+xml");
  else download(name, await rasterise(markup, size), "image/png");
}

function standalone(surface: SVGSVGElement, { width, height }: Size, title: string): string {
  const plain = plainColours();
  const picture = create("svg", {
    width,
    height,
    viewBox: `${-MARGIN.side} ${-MARGIN.top} ${width} ${height}`,
  });
  const fill = plain(getComputedStyle(surface).backgroundColor);
  picture.appendChild(create("title", {})).textContent = title;
  picture.append(create("rect", { x: -MARGIN.side, y: -MARGIN.top, width, height, fill }));
  // Each layer carries the panning and zooming, so only what it holds is copied.
  for (const layer of surface.children)
    picture.append(...[...layer.children].map((part) => copy(part, plain)));
  return new XMLSerializer().serializeToString(picture).replace(NOT_XML, "\ufffd");
}

/** A copy that carries its look in attributes, since the style sheet stays behind. */
function copy(original: Element, plain: (colour: string) => string): Element {
  const kept = [...original.attributes].filter(({ name }) => GEOMETRY.has(name));
  const element = create(
    original.localName,
    Object.fromEntries(kept.map(({ name, value }) => [name, value])),
  );
  if (!["g", "title"].includes(original.localName)) {
    const style = getComputedStyle(original);
    for (const name of COLOURS) element.setAttribute(name, plain(style.getPropertyValue(name)));
    for (const name of original.localName === "text" ? TEXT : SHAPE)
      element.setAttribute(name, style.getPropertyValue(name));
  }
  element.append(
    ...[...original.childNodes].map((child) =>
      child instanceof Element ? copy(child, plain) : child.cloneNode(),
    ),
  );
  return element;
}

function create(name: string, attributes: Record<string, string | number>): Element {
  const element = document.createElementNS(SVG, name);
  for (const [attribute, value] of Object.entries(attributes)) element.setAttribute(attribute, `${value}`);
  return element;
}

/** Turns any CSS colour into `rgb()`, which is all that Office and most drawing programs understand. */
function plainColours(): (colour: string) => string {
  const pixel = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  return (colour) => {
    if (colour === "rgba(0, 0, 0, 0)") return "none";
    if (!pixel || colour === "none" || colour.startsWith("rgb(")) return colour;
    pixel.fillStyle = colour;
    pixel.fillRect(0, 0, 1, 1);
    return `rgb(${pixel.getImageData(0, 0, 1, 1).data.slice(0, 3).join(", ")})`;
  };
}

async function rasterise(markup: string, { width, height }: Size): Promise<Blob> {
  const image = new Image();
  image.src = `data:image/svg+xml,${encodeURIComponent(markup)}`;
  await image.decode();
  const scale = Math.min(2, LONGEST_SIDE / Math.max(width, height));
  const canvas = new OffscreenCanvas(Math.ceil(width * scale), Math.ceil(height * scale));
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas.convertToBlob({ type: "image/png" });
}
