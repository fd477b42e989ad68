// Makes reports, and reads what they show.

import { Project } from "./harness.js";

/**
 * Writes CSV files into a new folder, and their report.
 * @param files The rows of each.
 */
export function reportOf(header, files, ...flags) {
  const project = new Project();
  const names = files.map((rows, place) => {
    project.write(`${place}.csv`, [header, ...rows].join("\n"));
    return `${place}.csv`;
  });
  project.tester("report", ...names, ...flags);
  return project.path("report.html");
}

export const seeds = (count, row) => Array.from({ length: count }, (_, seed) => row(seed));

export const shownSeeds = (page) => page.locator("#cases tbody td:first-child").allTextContents();

/** Each chart that has something drawn inside its axes. */
export const drawnCharts = (page) =>
  page.locator("canvas[data-chart]").evaluateAll((canvases) => {
    const hasPoint = (chart) =>
      chart.getDatasetMeta(0).data.some((point) => chart.isPointInArea(point));
    return canvases
      .filter((canvas) => hasPoint(Chart.getChart(canvas)))
      .map((canvas) => canvas.dataset.chart);
  });

/**
 * Whatever is cut off on the screen: text that is wider than its box, or that leaves the window.
 */
export function cutOff(page, selector) {
  return page.locator(selector).evaluateAll((elements) => {
    const isCut = (element) => {
      const { left, right } = element.getBoundingClientRect();
      const overflows =
        element instanceof HTMLElement && element.scrollWidth > element.clientWidth + 1;
      return left < 0 || right > innerWidth || overflows;
    };
    if (!elements.length) return ["nothing matches"];
    return elements.filter(isCut).map((element) => element.textContent || element.id);
  });
}

/**
 * A contest of 12 cases. The score is the answer, and its `vis` draws that number.
 * @param {string} [extra] More of the picture.
 */
export function contest(extra = "") {
  const project = new Project();
  for (let seed = 0; seed < 12; seed++)
    project.write(`in/${String(seed).padStart(4, "0")}.txt`, `${seed}\n`);
  project.write("extra.html", extra);
  const picture =
    "<html><body><svg width='900' height='450'><text y='40'>picture-of-$score</text></svg>";
  project.write(
    "vis.sh",
    `read score < "$2"; echo "Score = $score"
    { echo "${picture}"; cat '${project.path("extra.html")}'; } > vis.html`,
  );
  project.write(
    "tester.toml",
    `[problem]\nname = "tour"\nobjective = "min"\njudge = "sh ${project.path("vis.sh")}"
    [run]\nseeds = "0-11"\ntime_limit = 60\n`,
  );
  return project;
}
