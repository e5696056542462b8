// Summaries of measurements, and how they are written.

export const MIB = 2 ** 20;

export const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;
export const geometricMean = (values) => Math.exp(mean(values.map(Math.log)));
export const median = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];

export function time(seconds) {
  if (seconds >= 1) return `${seconds.toFixed(1)} s`;
  const milliseconds = seconds * 1000;
  return `${milliseconds.toFixed(milliseconds < 20 ? 1 : 0)} ms`;
}

export const size = (bytes) => `${Math.round(bytes / MIB)} MiB`;
export const times = (ratio) => `${ratio.toFixed(ratio < 3 ? 2 : 1)}×`;
export const count = (number) => number.toLocaleString("en-GB");
