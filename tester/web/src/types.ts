// The data that the tester embeds in its pages. A cell is `row * n + column`.

declare global {
  const Chart: typeof import("chart.js").Chart;
}

/** Steps, three to a character. */
export interface Path {
  start: number;
  length: number;
  steps: string;
}

export interface Plan {
  turn: number;
  queueTaken: number;
  route: Path;
}

export interface Side {
  label: string;
  outcome: string;
  lastTurn: number;
  walk: Path;
  /** By cell: the turn, or -1 for never. */
  revealedOn: number[];
  plantedOn: number[];
  plans: Plan[];
  sighting: { turn: number; early: boolean; text: string } | null;
  fault: { turn: number; cell: number | null; text: string } | null;
}

export interface Replay {
  title: string;
  facts: string;
  n: number;
  flower: number;
  flowerRank: number;
  trees: number[];
  sides: Side[];
}

/** One value for each case. A number that a double cannot hold comes as a string of digits. */
export interface Column {
  /** Its name in a filter. */
  key: string;
  title: string;
  kind: "seed" | "number" | "ratio" | "change" | "text" | "prose";
  values: (number | string | null)[];
}

export interface Band {
  from: number;
  to: number;
  cases: number;
  mean: number | null;
  interval: [number, number] | null;
}

export interface TrendPoint {
  kind: "run" | "commit";
  name: string;
  date: string;
  comment: string | null;
  ratio: number | null;
  cases: number;
  failures: number;
}

export interface Report {
  columns: Column[];
  /** The keys of the columns that the scatter plot sets against each other. */
  scatter: { x: string; y: string };
  /** The key of the column whose spread and bands are shown. */
  measure: string;
  lowerIsBetter: boolean;
  /** Each run: the keys of its columns, and its time limit in milliseconds. */
  runs: { name: string; verdict: string; time: string; limit: number }[];
  features: { name: string; bands: Band[] }[];
  trend: TrendPoint[];
  /** The seeds that have a replay in the page. */
  replays: string[];
}
