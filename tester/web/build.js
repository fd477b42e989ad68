// Writes dist/, which is committed, so that building the tester needs no Node.js.

import { existsSync, readFileSync, writeFileSync } from "node:fs";

import { build } from "esbuild";

const ENTRIES = [
  { in: "src/report-page.js", out: "report" },
  { in: "styles/report.css", out: "report" },
  { in: "src/replay-page.js", out: "replay" },
  { in: "styles/player.css", out: "replay" },
  { in: "src/dashboard/main.js", out: "dashboard" },
  { in: "styles/dashboard.css", out: "dashboard" },
];

await build({
  entryPoints: ENTRIES.filter((entry) => existsSync(entry.in)),
  outdir: "dist",
  bundle: true,
  minify: true,
  format: "iife",
  target: "es2022",
  logLevel: "warning",
});

// Chart.js is one file that all the pages share. Its licences must travel with each copy.
/** @param {string} file */
const read = (file) => readFileSync(`node_modules/${file}`, "utf8");
const licences = read("chart.js/LICENSE.md") + read("@kurkle/color/LICENSE");
// The source map is not in the page, and a browser's tools would look for it.
const [library] = read("chart.js/dist/chart.umd.min.js").split("//# sourceMappingURL");
writeFileSync("dist/chart.js", `/*\n${licences}*/\n${library}`);
