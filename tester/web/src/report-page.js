// The page that `tester report` writes.

import { scatterChart, spreadChart, timeChart } from "./case-charts.js";
import { Cases } from "./cases.js";
import { drawChart } from "./chart.js";
import { embedded, find, onSchemeChange } from "./dom.js";
import { Player } from "./player.js";
import { bandChart, trendChart } from "./summary-charts.js";
import { CaseTable } from "./table.js";

/** @param {import("./types").Report} report */
function showReport(report) {
  const cases = new Cases(report);
  const dialog = find("dialog", HTMLDialogElement);
  const player = new Player();
  dialog.addEventListener("close", () => dialog.open || player.unload());
  find("#close", HTMLButtonElement).addEventListener("click", () => dialog.close());

  /** @param {string} seed */
  const choose = (seed) => {
    if (!report.replays.includes(seed)) return table.reveal(seed);
    dialog.showModal();
    player.load(embedded(`replay-${seed}`), 0);
  };
  const table = new CaseTable(cases, choose);
  for (const button of document.querySelectorAll("button")) {
    const { seed } = button.dataset;
    if (seed) button.addEventListener("click", () => choose(seed));
  }

  /** @type {Record<string, (place: number) => import("./chart.js").ChartConfig>} */
  const charts = {
    scatter: () => scatterChart(cases, choose),
    spread: () => spreadChart(cases),
    time: () => timeChart(cases, choose),
    trend: () => trendChart(report.trend),
    bands: (place) => bandChart(report.features[place], cases.column(report.measure)),
  };
  const drawCharts = () => {
    for (const canvas of document.querySelectorAll("canvas")) {
      const { chart, place } = canvas.dataset;
      if (chart) drawChart(canvas, charts[chart](Number(place)));
    }
  };
  drawCharts();
  onSchemeChange(drawCharts);
}

showReport(embedded("report"));
