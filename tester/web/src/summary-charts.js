// The charts of figures that the tester worked out: bands of a feature, and the trend.

import { percent, withoutIdleZero } from "./cases.js";
import { axis, line } from "./chart.js";
import { colour, grouped } from "./dom.js";

/** @typedef {import("./chart.js").ChartConfig} ChartConfig */

/**
 * An axis with one named place for each label.
 * @param {string} title
 * @param {string[]} labels
 * @returns {import("chart.js").ScaleOptions<"category">}
 */
function namedAxis(title, labels) {
  return {
    ...axis(title),
    type: "category",
    labels,
    offset: true,
    grid: { display: false },
    ticks: { font: { size: 11 } },
  };
}

/**
 * @param {import("./types").Report["features"][number]} feature
 * @param {import("./types").Column} measure
 * @returns {ChartConfig}
 */
export function bandChart({ name, bands }, measure) {
  const isChange = measure.kind === "change";
  /** @param {number} value */
  const format = (value) => (isChange ? percent(value) : grouped(Number(value.toPrecision(6))));
  const means = bands.flatMap((band, x) => (band.mean === null ? [] : { x, y: band.mean, band }));
  const whiskers = bands.flatMap(({ interval }, x) => {
    if (!interval) return [];
    const caps = { pointRadius: 6, pointHitRadius: 0, pointBorderWidth: 2 };
    return {
      ...line(
        "interval",
        interval.map((y) => ({ x, y })),
        "b",
        false,
      ),
      ...caps,
    };
  });
  const dots = { data: means, pointRadius: 4.5, pointHitRadius: 12, backgroundColor: colour("b") };
  /** @param {import("chart.js").TooltipItem<"scatter">} item */
  const label = ({ dataIndex }) => {
    const { y, band } = means[dataIndex];
    const interval = band.interval ? ` (${band.interval.map(format).join(" to ")})` : "";
    return `${format(y)}${interval}, cases: ${grouped(band.cases)}`;
  };
  /** @param {number} end */
  const short = (end) => (Number.isInteger(end) ? end : Number(end.toPrecision(4)));
  const labels = bands.map(({ from, to }) =>
    from === to ? `${from}` : [from, to].map(short).join(from < 0 ? " to " : "–"),
  );
  return {
    type: "scatter",
    data: { datasets: [dots, ...whiskers] },
    options: {
      scales: {
        x: namedAxis(name, labels),
        y: {
          ...axis(measure.title),
          ...(isChange && { suggestedMin: 1, suggestedMax: 1 }),
          ticks: { callback: (value) => withoutIdleZero(format(Number(value))), maxTicksLimit: 7 },
          grid: { color: ({ tick }) => colour(isChange && tick?.value === 1 ? "muted" : "grid") },
        },
      },
      plugins: {
        legend: { display: false },
        tooltip: {
          displayColors: false,
          filter: (item) => item.datasetIndex === 0,
          callbacks: { label },
        },
      },
    },
  };
}

/**
 * @param {import("./types").TrendPoint[]} trend
 * @returns {ChartConfig}
 */
export function trendChart(trend) {
  const points = trend.flatMap((entry, x) =>
    entry.ratio === null ? [] : { x, y: entry.ratio, entry },
  );
  const mostCases = Math.max(...trend.map(({ cases }) => cases));
  /** @type {(kind: string, label: string, tint: string, pointStyle: string) => ChartConfig["data"]["datasets"][0]} */
  const series = (kind, label, tint, pointStyle) => {
    const data = points.filter(({ entry }) => entry.kind === kind);
    // Other seeds give another mean, so a short run must not look like the others.
    const fills = data.map(({ entry }) => colour(entry.cases < mostCases ? "card" : tint));
    return {
      ...line(label, data, tint, kind === "commit"),
      pointStyle,
      pointRadius: 4.5,
      pointBackgroundColor: fills,
    };
  };
  const crosses = {
    pointStyle: "crossRot",
    pointRadius: 10,
    borderWidth: 2,
    borderColor: colour("bad"),
  };
  const datasets = [
    series("run", "stored runs", "b", "circle"),
    series("commit", "commits", "a", "rect"),
    { label: "with failures", data: points.filter(({ entry }) => entry.failures), ...crosses },
  ];
  /** @param {import("chart.js").TooltipItem<"scatter">} item */
  const label = ({ raw }) => {
    const { y, entry } = /** @type {(typeof points)[number]} */ (raw);
    const counts = `${y.toFixed(4)}; cases: ${grouped(entry.cases)}, failed: ${grouped(entry.failures)}`;
    return [entry.date, entry.comment?.slice(0, 80) ?? [], counts].flat();
  };
  return {
    type: "scatter",
    data: { datasets: datasets.filter(({ data }) => data.length) },
    options: {
      scales: {
        x: namedAxis(
          "oldest first; hollow marks have fewer cases",
          trend.map(({ name }) => name),
        ),
        y: { ...axis("geometric mean of the ratio"), grace: "10%" },
      },
      plugins: {
        tooltip: { displayColors: false, filter: (_, place) => place === 0, callbacks: { label } },
      },
    },
  };
}
