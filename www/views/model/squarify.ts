import { sum } from "../../diagram/geometry";
import type { Frame } from "../../generated/engine.js";

/** Shares a rectangle among amounts, given largest first, in tiles that are as square as strips allow. */
export function squarify(amounts: readonly number[], within: Frame): Frame[] {
  const scale = (within.width * within.height) / sum(amounts);
  const areas = amounts.map((amount) => amount * scale);
  const tiles: Frame[] = [];
  let { x, y, width, height } = within;
  while (tiles.length < areas.length) {
    const isWide = width >= height;
    const side = isWide ? height : width;
    const strip = bestStrip(areas.slice(tiles.length), side);
    const depth = sum(strip) / side;
    let offset = 0;
    for (const area of strip) {
      const length = area / depth;
      tiles.push(
        isWide
          ? { x, y: y + offset, width: depth, height: length }
          : { x: x + offset, y, width: length, height: depth },
      );
      offset += length;
    }
    if (isWide) [x, width] = [x + depth, width - depth];
    else [y, height] = [y + depth, height - depth];
  }
  return tiles;
}

/** The first areas, for as long as adding one makes the most oblong of their tiles less so. */
function bestStrip(areas: readonly number[], side: number): readonly number[] {
  const oblongness = (count: number) => {
    const depthSquared = (sum(areas.slice(0, count)) / side) ** 2;
    return Math.max((areas[0] ?? 0) / depthSquared, depthSquared / (areas[count - 1] ?? 0));
  };
  let count = 1;
  while (count < areas.length && oblongness(count + 1) <= oblongness(count)) count += 1;
  return areas.slice(0, count);
}
