// The charts that are drawn from single cases: the scatter plot, the spread and the times.

import { percent, textAt, withoutIdleZero } from "./cases.js";
import { axis, line, numberAxis } from "./chart.js";
import { colour, grouped } from "./dom.js";

/** @typedef {import("./cases.js").Cases} Cases */
/** @typedef {import("./chart.js").ChartConfig} ChartConfig */
/** @typedef {{x: number, y: number, row: number}} CasePoint */

/** Points that share a square of a grid this fine would cover each other, so one stands for all. */
const SCATTER_GRID = 150;
const SPREAD_BINS = 40;
const TIME_POINTS = 400;

/**
 * The least and the greatest, or 1 and 1 of nothing. `Math.min(...values)` overflows the stack.
 * @param {number[]} values
 */
function extent(values) {
  const first = values[0] ?? 1;
  const pick = (/** @type {typeof Math.min} */ choose) =>
    values.reduce((best, value) => choose(best, value), first);
  return [pick(Math.min), pick(Math.max)];
}

/**
 * Places values between 0 and 1: by their logarithm, where all are positive.
 * @param {number[]} values
 * @param {boolean} [mayBeLog]
 */
function ruler(values, mayBeLog = true) {
  const [least, most] = extent(values);
  const isLog = mayBeLog && least > 0;
  const [to, from] = isLog ? [Math.log, Math.exp] : [Number, Number];
  const width = to(most) - to(least);
  const [start, span] = width ? [to(least), width] : [to(least) - 0.5, 1];
  return {
    isLog,
    place: (/** @type {number} */ value) => (to(value) - start) / span,
    value: (/** @type {number} */ place) => from(start + place * span),
  };
}

/**
 * Options that name the case under the pointer, and choose it on a click.
 * @param {Cases} cases
 * @param {string[]} keys The columns to quote.
 * @param {(seed: string) => void} choose
 * @returns {ChartConfig["options"]}
 */
function pickable(cases, keys, choose) {
  /** @param {unknown} point */
  const rowOf = (point) => /** @type {Partial<CasePoint>} */ (point).row;
  const columns = [...new Set(["seed", ...keys])].map((key) => cases.column(key));
  return {
    interaction: { mode: "nearest", intersect: true },
    onClick: (_, [hit], chart) => {
      const row = hit && rowOf(chart.data.datasets[hit.datasetIndex].data[hit.index]);
      if (row !== undefined) choose(cases.seed(row));
    },
    plugins: {
      tooltip: {
        displayColors: false,
        filter: (item, place) => place === 0 && rowOf(item.raw) !== undefined,
        callbacks: {
          title: () => "",
          label: ({ raw }) =>
            columns.map((column) => `${column.title}: ${textAt(column, rowOf(raw) ?? 0)}`),
        },
      },
    },
  };
}

/**
 * @param {Cases} cases
 * @param {(seed: string) => void} choose
 * @returns {ChartConfig}
 */
export function scatterChart(cases, choose) {
  const { scatter, measure } = cases.report;
  const [across, up] = scatter.map((key) => cases.column(key));
  const rows = cases.rows.filter((row) => across.values[row] !== null && up.values[row] !== null);
  const points = rows.map((row) => ({
    x: Number(across.values[row]),
    y: Number(up.values[row]),
    row,
  }));
  const accepted = points.filter(({ row }) => !cases.hasFailed(row));
  const isBySeed = across.kind === "seed";
  const failed = points.filter(({ row }) => cases.hasFailed(row));
  const [xs, ys] = [
    [...accepted, ...failed.filter(({ x }) => x || isBySeed)].map(({ x }) => x),
    [...accepted, ...failed.filter(({ y }) => y)].map(({ y }) => y),
  ];
  const yRuler = ruler(isBySeed ? ys : xs.concat(ys));
  const xRuler = isBySeed ? ruler(xs, false) : yRuler;
  const [low, high] = [-0.04, 1.04];
  // A failure's 0 has no place on a log axis, so it sits on the edge.
  const onEdge = failed.map(({ x, y, row }) => ({
    x: x || isBySeed ? x : xRuler.value(low),
    y: y || yRuler.value(low),
    row,
  }));
  /** @param {CasePoint[]} all */
  const thinned = (all) => {
    /** @param {CasePoint} point */
    const square = ({ x, y }) =>
      [xRuler.place(x), yRuler.place(y)].map((at) => Math.round(at * SCATTER_GRID)).join();
    return all.length < 3000
      ? all
      : [...new Map(all.map((point) => [square(point), point])).values()];
  };
  const dots = { pointRadius: accepted.length > 1000 ? 1.6 : 3, pointHitRadius: 4, borderWidth: 0 };
  const crosses = {
    pointStyle: "crossRot",
    pointRadius: 5,
    borderWidth: 2,
    clip: 8,
    borderColor: colour("bad"),
  };
  const diagonal = [low, high].map(yRuler.value).map((value) => ({ x: value, y: value }));
  /** @type {(title: string, along: typeof xRuler) => ReturnType<typeof numberAxis>} */
  const scale = (title, along) =>
    numberAxis(title, along.isLog, along.value(low), along.value(high));
  const datasets = [
    { label: "accepted", data: thinned(accepted), backgroundColor: `${colour("b")}99`, ...dots },
    { label: "failed", data: thinned(onEdge), ...crosses },
    line("equal", isBySeed ? [] : diagonal, "a", true),
  ];
  return {
    type: "scatter",
    data: { datasets: datasets.filter(({ data }) => data.length) },
    options: {
      ...pickable(cases, [...scatter, measure], choose),
      scales: { x: scale(across.title, xRuler), y: scale(up.title, yRuler) },
    },
  };
}

/**
 * @param {Cases} cases
 * @returns {ChartConfig}
 */
export function spreadChart(cases) {
  const column = cases.column(cases.report.measure);
  const rows = cases.rows.filter((row) => column.values[row] !== null && !cases.hasFailed(row));
  const values = rows.map((row) => Number(column.values[row]));
  const along = ruler(values);
  const bins = Math.min(SPREAD_BINS, 2 * Math.ceil(Math.sqrt(values.length)) + 1);
  const counts = new Array(bins).fill(0);
  for (const value of values) counts[Math.min(bins - 1, Math.floor(along.place(value) * bins))]++;
  const outline = [0, ...counts, 0].map((y, edge) => ({
    x: along.value(Math.max(0, edge - 1) / bins),
    y,
  }));
  const bars = {
    stepped: true,
    fill: "origin",
    backgroundColor: `${colour("b")}66`,
    borderWidth: 1,
  };
  const level = [0, Math.max(...counts)].map((y) => ({ x: 1, y }));
  const [least, most] = [along.value(-0.02), along.value(1.02)];
  const hasLevel = column.kind !== "number" && least < 1 && most > 1;
  const format =
    column.kind === "change"
      ? (/** @type {number} */ tick) => withoutIdleZero(percent(tick))
      : undefined;
  return {
    type: "scatter",
    data: {
      datasets: [
        { ...line("accepted cases", outline, "b", false), ...bars, pointStyle: "rect" },
        ...(hasLevel ? [line("equal", level, "a", true)] : []),
      ],
    },
    options: {
      events: [],
      scales: {
        x: numberAxis(column.title, along.isLog, least, most, format),
        y: { ...axis("cases"), min: 0, ticks: { precision: 0 } },
      },
    },
  };
}

/**
 * Each run's times, from the quickest case to the slowest.
 * @param {Cases} cases
 * @param {(seed: string) => void} choose
 * @returns {ChartConfig}
 */
export function timeChart(cases, choose) {
  const { runs } = cases.report;
  const curves = runs.map((run, place) => {
    const { values } = cases.column(run.time);
    const timed = cases.rows
      .filter((row) => values[row] !== null)
      .map((row) => ({ y: Number(values[row]), row }));
    timed.sort((one, other) => one.y - other.y);
    const stride = Math.ceil(timed.length / TIME_POINTS);
    const data = timed
      .map((point, rank) => ({ ...point, x: (100 * (rank + 1)) / timed.length }))
      .filter((_, rank) => (timed.length - 1 - rank) % stride === 0);
    const isBaseline = place < runs.length - 1;
    const curve = line(run.letter || "time", data, isBaseline ? "a" : "b", isBaseline);
    return { ...curve, pointHitRadius: 6, pointRadius: data.length === 1 ? 5 : 0, clip: 6 };
  });
  const limits = [...new Set(runs.map((run) => run.limit))].map((limit) => ({
    ...line(
      `limit, ${grouped(limit)} ms`,
      [0, 100].map((x) => ({ x, y: limit })),
      "bad",
      false,
    ),
    borderDash: [2, 3],
  }));
  return {
    type: "scatter",
    data: { datasets: [...curves.filter(({ data }) => data.length), ...limits] },
    options: {
      ...pickable(
        cases,
        runs.map((run) => run.time),
        choose,
      ),
      scales: {
        x: { ...axis("% of cases, quickest first"), min: 0, max: 100 },
        y: { ...axis("ms"), beginAtZero: true, grace: "5%" },
      },
    },
  };
}
