// Numbers as the pages print them. `filter.js` reads each of these forms back.

import { grouped } from "./dom.js";

/**
 * A fraction as a signed percentage, or as a factor once that is easier to read.
 * @param {number} fraction
 */
export function percent(fraction) {
  if (fraction >= 9) return `×${grouped(Number((1 + fraction).toPrecision(3)))}`;
  const size = Math.abs(fraction * 100);
  const digits = size < 1 ? Number(size.toPrecision(2)) : size.toFixed(1);
  return `${fraction > 0 ? "+" : fraction < 0 ? "−" : ""}${digits}%`;
}

/**
 * A percentage as an axis shows it.
 * @param {string} text
 */
export function withoutIdleZero(text) {
  return text.replace(".0%", "%");
}

/**
 * The format of an axis from `min` to `max`: `1.5M` where that still tells its ticks apart.
 * @param {number} min
 * @param {number} max
 * @returns {(value: number) => string}
 */
export function tickFormat(min, max) {
  const notation = max >= 1e6 && max - min > max / 100 ? "compact" : "standard";
  return new Intl.NumberFormat("en-US", { notation, maximumSignificantDigits: 12 }).format;
}

/**
 * How an axis writes the values of a column that is not plain numbers.
 * @param {import("./types").Column} column
 * @returns {((value: number) => string) | undefined}
 */
export function figureFormat({ kind }) {
  if (kind === "change") return (factor) => withoutIdleZero(percent(factor - 1));
  return kind === "share" ? share : undefined;
}

/** @param {number} fraction */
export function share(fraction) {
  return `${Number((100 * fraction).toPrecision(5))}%`;
}
