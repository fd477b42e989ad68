// A gain and its interval beside "no change". Right is better.

import { percent } from "./format.js";

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {string} [text]
 */
function shape(tag, attributes, text = "") {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(text);
  return element;
}

/**
 * It takes its colour from a `good` or `bad` element round it.
 * @param {{gain: number, interval: [number, number], text?: string}} gauge Fractions.
 */
export function makeGauge({ gain, interval: [low, high], text }) {
  const label = text ?? `${percent(low)} to ${percent(high)}`;
  const reach = Math.max(-low, high, Math.abs(gain)) || 1;
  /** @param {number} value */
  const place = (value) => 50 + (47 * value) / reach;
  const middle = place((low + high) / 2);
  // Near an edge the label runs inward, so that it is never cut.
  const [x, anchor] = middle < 30 ? [0, "start"] : middle > 70 ? [100, "end"] : [middle, "middle"];
  const gauge = shape("svg", { class: "gauge", role: "img", "aria-label": `Interval: ${label}` });
  gauge.append(
    shape("line", { class: "track", x1: 0, x2: "100%", y1: 30, y2: 30 }),
    shape("line", { x1: "50%", x2: "50%", y1: 19, y2: 41 }),
    shape("line", { class: "range", x1: `${place(low)}%`, x2: `${place(high)}%`, y1: 30, y2: 30 }),
    shape("circle", { cx: `${place(gain)}%`, cy: 30, r: 6 }),
    shape("text", { class: "ends", x: `${x}%`, y: 13, "text-anchor": anchor }, label),
    shape("text", { x: 0, y: 55, "text-anchor": "start" }, "← worse"),
    shape("text", { x: "50%", y: 55, "text-anchor": "middle" }, "no change"),
    shape("text", { x: "100%", y: 55, "text-anchor": "end" }, "better →"),
  );
  return gauge;
}
