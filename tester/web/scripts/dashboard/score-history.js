// The chart of one seed's score in every run that has it.

import { axis, numberAxis, scatterPlot } from "../chart.js";
import { colour } from "../dom.js";
import { describeRun } from "./controls.js";

/**
 * Better is always up, and failures lie along the bottom.
 * @param {import("./types").CaseFacts} facts
 * @param {string[]} shown The ids of the runs on screen.
 * @param {(id: string) => void} pick
 * @returns {import("../chart.js").ChartConfig}
 */
export function historyChart({ history, lowerIsBetter }, shown, pick) {
  const scores = history.flatMap(({ score }) => score ?? []);
  const [least, most] = scores.length ? [Math.min(...scores), Math.max(...scores)] : [0, 1];
  const margin = (most - least) / 10 || Math.abs(most) / 10 || 1;
  const [min, max] = [least - margin, most + margin];
  const data = history.map(({ score }, x) => ({ x, y: score ?? (lowerIsBetter ? max : min) }));
  const isShown = history.map(({ run }) => shown.includes(run.id));
  const tints = history.map(({ score }, place) =>
    colour(score === null ? "bad" : isShown[place] ? "b" : "a"),
  );
  const points = {
    data,
    clip: 8,
    pointStyle: history.map(({ score }) => (score === null ? "crossRot" : "circle")),
    pointRadius: isShown.map((is) => (is ? 7 : history.length > 100 ? 2 : 4)),
    pointHoverRadius: 7,
    borderWidth: history.map(({ score }) => (score === null ? 2 : 0)),
    backgroundColor: tints,
    borderColor: tints,
  };
  /** @param {number | string} place */
  const callback = (place) => history[Number(place)]?.run.label.slice(0, 14) ?? "";
  const ticks = { callback, precision: 0, maxRotation: 0, includeBounds: false };
  const x = {
    ...axis("Click a run to set it beside this one"),
    min: -0.5,
    max: data.length - 0.5,
    ticks,
  };
  const title = lowerIsBetter ? "Score, lower is better" : "Score";
  const y = { ...numberAxis(title, false, min, max), reverse: lowerIsBetter };
  /** @param {{dataIndex: number}} item */
  const label = ({ dataIndex }) =>
    `${history[dataIndex].text}: ${describeRun(history[dataIndex].run)}`;
  return scatterPlot([points], {
    scales: { x, y },
    plugins: { legend: { display: false }, tooltip: { callbacks: { label } } },
    // Chart.js still uses the chart after this returns, and leaving the view destroys it.
    onClick: (_event, [hit]) => hit && setTimeout(() => pick(history[hit.index].run.id)),
  });
}
