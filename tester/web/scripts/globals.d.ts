// What other scripts of a page have defined before ours run, and what esbuild lets us import.

declare const Chart: typeof import("chart.js").Chart;

/** A component in the page. `destroy` takes it out, with its charts and its listeners. */
interface Mounted {
  destroy(): void;
}

interface TurnOptions {
  /** The turn to open at. */
  turn?: number;
  /** Called when the replay comes to rest on a turn. */
  onTurn?: (turn: number) => void;
}

/** The player of the problem's replays. It is loaded only where the problem has one. */
declare var mountReplay: (root: HTMLElement, recording: unknown, options: TurnOptions) => Mounted;

declare module "*.html" {
  const text: string;
  export default text;
}

declare module "*.css" {
  const text: string;
  export default text;
}
