// What other scripts of a page have defined before ours run.

declare const Chart: typeof import("chart.js").Chart;
