// The page that `tester report` writes. Its address holds the table's state and the open case.

import { mountCase } from "./case.js";
import { Cases, textAt } from "./cases.js";
import { embedded, find, grouped, isTyping } from "./dom.js";
import { mountReport } from "./report.js";

/** @type {import("./types").Report} */
const report = embedded("report");
const cases = new Cases(report);
const dialog = find("dialog", HTMLDialogElement);
const steps = [find("#previous-case", HTMLButtonElement), find("#next-case", HTMLButtonElement)];

/** @type {Mounted | undefined} */
let shown;
/** @type {string[]} The seeds that the open case is one of. */
let neighbours = [];

const address = () => new URLSearchParams(location.hash.slice(1));

/**
 * A case as the page holds it or, if it was not listed, as its row tells it.
 * @param {number} row
 * @returns {import("./types").CaseView}
 */
function viewOf(row) {
  const seed = cases.seed(row);
  /** @param {string} key */
  const text = (key) => textAt(cases.column(key), row);
  const runs = report.runs.filter((run) => text(run.verdict));
  const names = runs.map((run) => ` --run ${run.argument}`).join("");
  const command = report.command && `${report.command} --seed ${seed}${names}`;
  if (document.getElementById(`replay-${seed}`)) return { ...embedded(`replay-${seed}`), command };
  const sides = runs.map((run) => ({
    label: run.letter ? `${run.letter}: ${run.title} ${run.variables}`.trimEnd() : run.title,
    outcome: text(run.verdict) === "AC" ? `Score ${text(run.score)}` : text(run.verdict),
    failure: text(run.verdict) === "AC" ? null : text(run.reason) || null,
    stderr: null,
    picture: null,
    note: null,
  }));
  return { title: `Seed ${seed}`, command, sides, replay: null, traces: null };
}

/** Opens the case that the address names, or closes the dialog if it names none. */
function showCase() {
  const seed = address().get("case") ?? "";
  const row = cases.rowOf.get(seed);
  shown?.destroy();
  shown = undefined;
  if (row === undefined) return dialog.close();
  if (!dialog.open) dialog.showModal();
  if (!neighbours.includes(seed)) neighbours = mounted.seeds();
  const place = neighbours.indexOf(seed);
  steps[0].disabled = place <= 0;
  steps[1].disabled = place === neighbours.length - 1;
  const count = place < 0 ? "" : `${grouped(place + 1)} of ${grouped(neighbours.length)}`;
  find("#case-place", HTMLElement).textContent = count;
  shown = mountCase(find("#case", HTMLElement), viewOf(row));
}

/**
 * @param {string | null} seed
 * @param {"pushState" | "replaceState"} how
 */
function goTo(seed, how) {
  const state = address();
  if (seed === null) state.delete("case");
  else state.set("case", seed);
  history[how](null, "", `#${state}`);
  showCase();
}

/** @param {number} stride */
function step(stride) {
  const seed = neighbours[neighbours.indexOf(address().get("case") ?? "") + stride];
  if (seed) goTo(seed, "replaceState");
}

const replays = new Set(report.replays);
const drawing = "mountReplay" in globalThis ? "Replay" : "Picture";
const mounted = mountReport(find("main", HTMLElement), report, {
  state: address(),
  onState: (state) => history.replaceState(null, "", `#${state}`),
  buttonText: (seed) => (replays.has(seed) ? drawing : report.command ? "Command" : "Open"),
  openCase(seed, seeds) {
    neighbours = seeds;
    goTo(seed, "pushState");
  },
});

addEventListener("popstate", () => {
  mounted.setState(address());
  showCase();
});
dialog.addEventListener("close", () => {
  if (shown && !dialog.open) goTo(null, "pushState");
});
document.addEventListener("keydown", (event) => {
  const stride = { j: 1, k: -1 }[event.key.toLowerCase()];
  if (stride && dialog.open && !isTyping(event)) step(stride);
});
find("#close", HTMLButtonElement).addEventListener("click", () => goTo(null, "pushState"));
steps[0].addEventListener("click", () => step(-1));
steps[1].addEventListener("click", () => step(1));
showCase();
