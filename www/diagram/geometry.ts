import type { Frame } from "../generated/engine.js";

export type Point = readonly [number, number];
export type Size = { width: number; height: number };

export const clamp = (value: number, least: number, most: number): number =>
  Math.max(least, Math.min(most, value));

export const sum = (amounts: readonly number[]): number =>
  amounts.reduce((total, amount) => total + amount, 0);

/** Joins a route's corners with curves that leave and arrive level. */
export function curve(route: readonly Point[]): string {
  const legs = route.map(([x, y], index) => {
    const before = route[index - 1];
    if (!before) return `M${x} ${y}`;
    const middle = (before[0] + x) / 2;
    return `C${middle} ${before[1]} ${middle} ${y} ${x} ${y}`;
  });
  return legs.join("");
}

/** Many rectangles as the one path, which keeps the count of elements low. */
export const rectangles = (frames: readonly Frame[]): string =>
  frames.map(({ x, y, width, height }) => `M${x} ${y}h${width}v${height}h${-width}Z`).join("");

/** A box placed by hundredths of its parent. */
export const percentages = ({ x, y, width, height }: Frame) => ({
  left: `${x}%`,
  top: `${y}%`,
  width: `${width}%`,
  height: `${height}%`,
});
