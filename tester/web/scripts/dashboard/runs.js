// The first view: what is running, the trend, and every run.

import { make } from "../dom.js";
import { trendChart } from "../summary-charts.js";
import { get } from "./api.js";
import { card, hint, Plot } from "./controls.js";
import { Launcher } from "./launcher.js";
import { LiveRuns } from "./live.js";
import { currentStamp, onChange } from "./status.js";
import { address, currentRoute, go } from "./route.js";
import { RunsTable } from "./runs-table.js";

/** @type {import("./route.js").View} */
export async function runsView(_params, signal) {
  const stamp = currentStamp("runsStamp");
  const loadCards = () => get("cards", { against: currentRoute().params.get("against") }, signal);
  const [first, firstCards] = await Promise.all([get("runs", {}, signal), loadCards()]);

  return (root) => {
    /** @type {() => Promise<void>} */
    const refreshLive = async () => live.show(await loadCards());
    const live = new LiveRuns(signal, refreshLive);
    const launcher = new Launcher(signal);
    const table = new RunsTable(first);
    const trend = new Plot("Trend", signal);
    const trendCard = card(`Trend: ${first.measure.toLowerCase()}`, trend.element);
    const warnings = make("div", "stack");
    const welcome = card(
      "No runs yet",
      hint("Start one above, or type ", make("code", "", "tester run"), " in any terminal."),
    );
    const top = make("div", "columns", live.element, trendCard);
    root.append(launcher.element, warnings, welcome, top, table.element);

    /** @param {import("./types").RunsView} view */
    const show = (view) => {
      const labels = view.runs.map((row) => row.run);
      welcome.hidden = view.runs.length > 0;
      top.hidden = table.element.hidden = view.runs.length === 0;
      warnings.hidden = view.warnings.length === 0;
      warnings.replaceChildren(...view.warnings.map((text) => make("p", "notice bad", text)));
      launcher.offer(view.solvers, labels);
      live.offer(labels);
      table.show(view.runs);
      trend.draw(() => trendChart(view.trend, (id) => go(address("report", { b: id }))));
    };
    show(first);
    live.show(firstCards);
    onChange(stamp, 200, signal, refreshLive);
    onChange(stamp, 3000, signal, async () => show(await get("runs", {}, signal)));
  };
}
