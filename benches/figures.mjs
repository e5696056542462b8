// Sums of measurements, and how they are written.

export const MIB = 2 ** 20;

export const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;
export const geometricMean = (values) => Math.exp(mean(values.map(Math.log)));
export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

export function time(seconds) {
  return seconds >= 1 ? `${seconds.toFixed(1)} s` : `${(seconds * 1000).toFixed(seconds < 0.02 ? 1 : 0)} ms`;
}

export const size = (bytes) => `${Math.round(bytes / MIB)} MiB`;
export const times = (ratio) => `${ratio.toFixed(ratio < 3 ? 2 : 1)}×`;
export const count = (number) => number.toLocaleString("en-GB");
