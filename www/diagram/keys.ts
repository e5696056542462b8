import type { Viewport } from "./viewport";

export const ZOOM_STEP = 1.2;
const PAN_STEP = 80;

type Direction = readonly [number, number];

const DIRECTIONS: Record<string, Direction> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

export const KEYS_HINT = "Arrow keys move between cards, or pan with Shift. + and − zoom, and 0 fits.";

/** Acts on a key pressed in a diagram, and says whether it did. */
export function handleKey(event: KeyboardEvent, viewport: Viewport, fit: () => void): boolean {
  if (event.ctrlKey || event.metaKey || event.altKey) return false;
  const card = (event.target as Element).closest<SVGElement>(".node");
  const direction = DIRECTIONS[event.key];
  if (direction && card && !event.shiftKey) neighbour(card, direction)?.focus({ preventScroll: true });
  else if (direction) viewport.panBy(-direction[0] * PAN_STEP, -direction[1] * PAN_STEP);
  else if (event.key === "+" || event.key === "=") viewport.zoomBy(ZOOM_STEP);
  else if (event.key === "-") viewport.zoomBy(1 / ZOOM_STEP);
  else if (event.key === "0") fit();
  else if (card && (event.key === "Enter" || event.key === " ")) card.dispatchEvent(new MouseEvent("click"));
  else return false;
  return true;
}

/** The nearest card in a direction. Straying to the side counts for more, so that up and down keep to a lane. */
function neighbour(from: SVGElement, [across, down]: Direction): SVGElement | undefined {
  const start = middleOf(from);
  const ahead = [...(from.ownerSVGElement?.querySelectorAll<SVGElement>(".node") ?? [])].flatMap((card) => {
    const middle = middleOf(card);
    const [x, y] = [middle.x - start.x, middle.y - start.y];
    const forward = x * across + y * down;
    const cost = across ? forward * 20 + Math.abs(y) : forward + Math.abs(x) * 20;
    return forward > 4 ? [{ card, cost }] : [];
  });
  return ahead.sort((a, b) => a.cost - b.cost)[0]?.card;
}

function middleOf(element: Element) {
  const { x, y, width, height } = element.getBoundingClientRect();
  return { x: x + width / 2, y: y + height / 2 };
}
