// The page that `tester serve` serves: its bar, and the view that the address names.

import { find, make } from "../dom.js";
import { caseView } from "./case.js";
import { reportView } from "./compare.js";
import { errorNotice, link, showError } from "./controls.js";
import { gridView } from "./grid.js";
import { onStatus, startPolling, trouble } from "./status.js";
import { address, currentRoute } from "./route.js";
import { runsView } from "./runs.js";
import { studiesView, studyView } from "./studies.js";

/** @type {Map<string, [tab: string, view: import("./route.js").View]>} */
const VIEWS = new Map([
  ["runs", ["Runs", runsView]],
  ["report", ["Compare", reportView]],
  ["grid", ["Grid", gridView]],
  ["case", ["Case", caseView]],
  ["studies", ["Studies", studiesView]],
  ["study", ["Studies", studyView]],
]);

const main = find("main", HTMLElement);
/** The view on screen stays whole until the one that is loading can take its place. */
let shown = new AbortController();
let loading = shown;
let isLoading = true;

async function openView() {
  if (loading !== shown) loading.abort();
  const { signal } = (loading = new AbortController());
  const { view, params } = currentRoute();
  const [tab, load] = VIEWS.get(view) ?? [];
  for (const item of document.querySelectorAll("#views a")) {
    item.ariaCurrent = item.textContent === tab ? "page" : null;
  }
  isLoading = main.inert = true;
  main.ariaBusy = "true";
  const unknown = new Error(`There is no view called “${view}”.`);
  const draw = await (load?.(params, signal) ?? Promise.reject(unknown)).catch(failureView);
  if (signal.aborted) return;
  shown.abort();
  shown = loading;
  const root = make("div", "view stack");
  main.replaceChildren(root);
  isLoading = main.inert = false;
  main.ariaBusy = null;
  draw(root);
  scrollTo(0, history.state?.scroll ?? 0);
}

/** @param {unknown} error */
function failureView(error) {
  /** @param {HTMLElement} root */
  return (root) => root.append(errorNotice(error), link(address("runs"), "Back to the runs"));
}

/** The browser would restore the position before the view has loaded. */
function keepScrollPosition() {
  history.scrollRestoration = "manual";
  const save = () => isLoading || history.replaceState({ ...history.state, scroll: scrollY }, "");
  let timer = 0;
  addEventListener("scroll", () => {
    clearTimeout(timer);
    timer = setTimeout(save, 150);
  });
  addEventListener("click", save, { capture: true });
}

/** @param {import("./types").ServerStatus | null} status */
function showStatus(status) {
  showError(find("#offline", HTMLElement), status ? null : trouble);
  const pill = find("#status", HTMLElement);
  pill.hidden = !status?.running;
  if (!status) return;
  pill.textContent = status.running === 1 ? "Running" : `${status.running} running`;
  find("#project", HTMLElement).textContent = status.project;
  document.title = `${status.running ? "▶ " : ""}${status.project} · Treant`;
}

startPolling().then(() => {
  onStatus(showStatus);
  keepScrollPosition();
  addEventListener("popstate", openView);
  return openView();
});
