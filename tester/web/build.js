// Writes dist/, which is committed, so that building the tester needs no Node.js.

import { readFileSync, writeFileSync } from "node:fs";

import { build } from "esbuild";

/**
 * @param {Record<string, string>} entries The source of each file, by its name with no extension.
 * @param {import("esbuild").BuildOptions["loader"]} [loader]
 */
function bundle(entries, loader) {
  const options = { bundle: true, minify: true, format: "iife", target: "es2022", loader };
  return build({ entryPoints: entries, outdir: "dist", ...options });
}

await bundle(
  {
    report: "scripts/report-page.js",
    case: "scripts/case-page.js",
    fit: "scripts/fit.js",
    ahc054: "scripts/ahc054/main.js",
    dashboard: "scripts/dashboard/main.js",
  },
  { ".html": "text", ".css": "text" },
);
await bundle({
  report: "styles/report.css",
  case: "styles/case.css",
  dashboard: "styles/dashboard.css",
});

// Chart.js is one file that all the pages share. Its licences must travel with each copy.
/** @param {string} file */
const read = (file) => readFileSync(`node_modules/${file}`, "utf8");
const licences = read("chart.js/LICENSE.md") + read("@kurkle/color/LICENSE");
// The source map is not in the page, and a browser's tools would look for it.
const [library] = read("chart.js/dist/chart.umd.min.js").split("//# sourceMappingURL");
writeFileSync("dist/chart.js", `/*\n${licences}*/\n${library}`);
