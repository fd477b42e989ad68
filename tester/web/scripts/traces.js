// A solver's series against time, a chart for each, with two runs overlaid.

import { destroyCharts, drawChart, goodWayUp, line, numberAxis, scatterPlot } from "./chart.js";
import { colour, grouped, make, onSchemeChange } from "./dom.js";

/** @import { ChartConfig, Dataset } from "./chart.js" */
/** @import { TraceChart, TraceCharts, TraceLine } from "./types" */

/** A search's first values are often so bad that they flatten the rest. */
const SKIPS = { 0: "Whole time", 0.1: "Last 90%", 0.5: "Last half", 0.9: "Last 10%" };
/** Positive values that span this factor, as a temperature does, get a log axis. */
const LOG_SPAN = 30;

/**
 * The part of a line from the time `start` on.
 * @param {TraceLine["points"]} points
 * @param {number} start
 */
function from(points, start) {
  const next = points.findIndex(([x]) => x >= start);
  if (next < 0) return [];
  const data = points.slice(next).map(([x, y]) => ({ x, y }));
  if (next === 0) return data;
  const [x, y] = points[next - 1];
  return [{ x: start, y: y + ((data[0].y - y) * (start - x)) / (data[0].x - x) }, ...data];
}

/**
 * @param {TraceChart} chart
 * @param {number} start
 * @param {number} end
 * @returns {ChartConfig}
 */
function traceChart({ name, lines, lowerIsBetter }, start, end) {
  /** @type {Dataset[]} */
  const datasets = lines.flatMap(({ label, isBaseline, points, best }) => {
    const tint = isBaseline ? "a" : "b";
    const curve = line(label, from(points, start), tint, isBaseline);
    const marker = {
      label: `best of ${label}`,
      data: best && best[0] >= start ? [{ x: best[0], y: best[1] }] : [],
      pointStyle: "rectRot",
      pointRadius: 6,
      clip: 8,
      backgroundColor: colour(tint),
    };
    // A line of one point has no length.
    return [{ ...curve, pointRadius: points.length > 1 ? 0 : 5 }, marker];
  });
  const values = lines.flatMap(({ points }) => from(points, start).map(({ y }) => y));
  const [least, most] = values.length ? [Math.min(...values), Math.max(...values)] : [0, 1];
  const isLog = least > 0 && most > LOG_SPAN * least;
  const margin = (most - least || Math.abs(most) || 1) / 20;
  const [min, max] = isLog ? [least / 1.2, most * 1.2] : [least - margin, most + margin];
  /** @param {import("chart.js").TooltipItem<"scatter">} item */
  const label = ({ dataset, parsed: { x, y } }) => {
    const [time, value] = [x?.toPrecision(4), y?.toPrecision(10)].map((it) => grouped(Number(it)));
    return `${dataset.label}: ${value} at ${time} s`;
  };
  return scatterPlot(datasets, {
    interaction: { mode: "nearest", intersect: false },
    scales: {
      x: numberAxis("Seconds on the solver's clock", false, start, end),
      y: goodWayUp(numberAxis(name, isLog, min, max), lowerIsBetter),
    },
    plugins: {
      legend: { labels: { filter: ({ pointStyle }) => pointStyle !== "rectRot" } },
      tooltip: { displayColors: false, callbacks: { title: () => "", label } },
    },
  });
}

/**
 * @param {HTMLElement} root It must be on the screen. The charts go at its end.
 * @param {TraceCharts} traces
 * @returns {Mounted}
 */
export function mountTraces(root, { charts, remark }) {
  const options = Object.entries(SKIPS).map(([share, text]) => new Option(text, share));
  const skip = Object.assign(make("select", "", ...options), { ariaLabel: "Part of the time" });
  const heading = make("h2", "", "Inside the search");
  const bar = make("div", "bar", heading, skip, make("span", "muted", remark ?? ""));
  const canvases = charts.map(({ name }) => {
    const canvas = make("canvas", "");
    canvas.dataset.chart = "trace";
    return Object.assign(canvas, { role: "img", ariaLabel: `${name} against time` });
  });
  const cards = charts.map(({ name, caption, lines, sentences }, place) => {
    const title = make("h3", "", name, " ", make("span", "muted", caption ?? ""));
    const plot = lines.length ? [make("div", "plot", canvases[place])] : [];
    const words = sentences.map((sentence) => make("p", "muted", sentence));
    return make("section", "card", title, ...plot, ...words);
  });
  const element = make("section", "traces stack", bar, make("div", "charts", ...cards));
  root.append(element);

  // All share one axis of time, so that a rise can be set beside the temperature of its moment.
  const ends = charts.flatMap(({ lines }) => lines.map(({ points }) => points.at(-1)?.[0] ?? 0));
  const end = Math.max(0.001, ...ends);
  const draw = () => {
    for (const [place, chart] of charts.entries()) {
      if (!chart.lines.length) continue;
      drawChart(canvases[place], traceChart(chart, Number(skip.value) * end, end));
    }
  };
  const listening = new AbortController();
  draw();
  skip.addEventListener("change", draw);
  onSchemeChange(draw, listening.signal);
  return {
    destroy() {
      listening.abort();
      destroyCharts(element);
      element.remove();
    },
  };
}
