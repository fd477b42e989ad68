import assert from "node:assert/strict";

import { dashboardTest, sees } from "./dashboard/served.js";
import { look, pageTest } from "./harness.js";
import { contest, cutOff, drawnCharts } from "./reports.js";

/** An annealer whose cost settles at `$FLOOR` and its seed, at the pace `$RATE`. */
const SEARCH = `read seed
echo "[DATA] iterations = $((RATE * 300000))" >&2
awk -v seed=$seed -v floor=$FLOOR -v rate=$RATE -v odd="$ODD" 'BEGIN {
  for (t = 0; t < 200; t++) {
    printf "[TRACE] best = %d @ %.2f\\n", floor + seed + 9000 * exp(-rate * t / 60), t / 100
    printf "[TRACE] temperature = %f @ %.2f\\n", 1000 * rate * exp(-t / 25), t / 100
    printf "[TRACE] %s = %f @ %.2f\\n", odd, 0.5 * exp(-t / 70) + 0.02 * sin(t * t + seed), t / 100
  }
}' >&2
echo $((FLOOR + seed))`;
const ODD_NAME = "</script><!--<img>&amp;";

let searched;

function project() {
  if (searched) return searched;
  searched = contest();
  searched.write("search.sh", SEARCH);
  for (const [name, floor, rate] of [
    ["cold", 1500, 5],
    ["warm", 1200, 3],
  ]) {
    const variables = [`FLOOR=${floor}`, `RATE=${rate}`, `ODD=${ODD_NAME}`];
    const flags = variables.flatMap((variable) => ["--env", variable]);
    searched.tester("run", "--name", name, ...flags, "--", "sh", "search.sh");
  }
  return searched;
}

function written(...command) {
  project().tester(...command, "-o", "page.html");
  return project().path("page.html");
}

/** The axes and the datasets of each chart of a series. */
const charts = (page) =>
  page.locator("[data-chart=trace]").evaluateAll((canvases) =>
    canvases.map((canvas) => {
      const { scales, data } = Chart.getChart(canvas);
      return {
        labels: data.datasets.map(({ label }) => label),
        start: scales.x.min,
        isLog: scales.y.type === "logarithmic",
        isReversed: scales.y.options.reverse,
        most: scales.y.max,
      };
    }),
  );

const schemes = ["light", "dark"];

pageTest(
  "a report overlays the mean series of two runs, and says what else changed",
  () => written("report", "cold", "warm", "--replays", "0"),
  async (page) => {
    assert.equal(await page.textContent("#verdict h1"), "warm is better than cold");
    assert.match(await page.innerText("#runs"), /cold FLOOR=1500 RATE=5[^]*warm FLOOR=1200 RATE=3/);
    assert.match(await page.innerText("#effects"), /iterations\s+1.50M\s+900(,000|k)\s+.40.00%/);
    assert.equal((await drawnCharts(page)).filter((kind) => kind === "trace").length, 3);
    const [best, temperature] = await charts(page);
    assert.deepEqual(best.labels, ["cold", "warm"]);
    assert.ok(best.isReversed && !best.isLog && temperature.isLog && !temperature.isReversed);
    const words = await page.innerText(".traces");
    assert.match(words, /mean of 12 cases[^]*cold: last improved at 1.10 of 1.99 s/);
    assert.ok(words.includes(ODD_NAME));

    await page.getByLabel("Part of the time").selectOption("Last half");
    const [late] = await charts(page);
    assert.ok(late.start === 0.995 && late.most < 1600);
    await page.getByLabel("Part of the time").selectOption("Whole time");
  },
  { schemes },
);

pageTest(
  "a case's page marks each run's best value, and fits a phone",
  () => written("vis", "--seed", "3", "--run", "cold", "--run", "warm"),
  async (page) => {
    const [best, temperature] = await charts(page);
    assert.deepEqual(best.labels, ["cold", "best of cold", "warm", "best of warm"]);
    assert.deepEqual(temperature.labels, ["cold", "warm"]);
    assert.deepEqual(await cutOff(page, ".traces :is(h3, p, canvas)"), []);
  },
  { schemes: ["dark"], width: 390 },
);

dashboardTest(
  "the dashboard draws the series of a comparison and of a case, and frees them",
  project,
  async ({ page, open }) => {
    await open("report");
    await sees(page, ".traces", "mean of 12 cases");
    await page.locator("#picks button").first().click();
    await page.locator("#viewer .traces").waitFor();
    assert.equal((await charts(page))[0].labels.length, 4);
    const strays = () => Object.values(Chart.instances).filter((it) => !it.canvas.isConnected);
    assert.equal(await page.evaluate(`(${strays})().length`), 0);
    await look(page, "the series of a case in the dashboard");
  },
);
