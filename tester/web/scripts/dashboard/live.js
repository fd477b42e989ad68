// The runs in progress, or else the latest, each against its baseline.

import { axis, level, line, scatterPlot } from "../chart.js";
import { colour, grouped, make } from "../dom.js";
import { percent, withoutIdleZero } from "../format.js";
import { makeGauge } from "../gauge.js";
import { field, hint, link, Plot, runLink, runOptions, select, worktreePill } from "./controls.js";
import { address, currentRoute, onLeave, remember } from "./route.js";

/** @import { CardComparison, RunCard, RunLabel } from "./types" */

export class LiveRuns {
  /** @type {Map<string, LiveCard>} */
  #cards = new Map();
  #offered = "";

  /**
   * @param {AbortSignal} signal
   * @param {() => Promise<void>} refresh
   */
  constructor(signal, refresh) {
    this.baseline = select([], "", (against) => {
      remember({ against });
      refresh().catch(() => {});
    });
    this.picker = field("Baseline", this.baseline);
    this.element = make("div", "stack");
    this.element.id = "live";
    onLeave(signal, () => this.show([]));
  }

  /** @param {RunLabel[]} runs */
  offer(runs) {
    const options = runOptions(runs, "Automatic");
    if (JSON.stringify(options) === this.#offered) return;
    this.#offered = JSON.stringify(options);
    this.baseline.replaceChildren(...select(options, "").children);
    this.baseline.value = currentRoute().params.get("against") ?? "";
  }

  /** @param {RunCard[]} runs */
  show(runs) {
    for (const [id, card] of this.#cards) {
      if (runs.some(({ run }) => run.id === id)) continue;
      card.life.abort();
      card.element.remove();
      this.#cards.delete(id);
    }
    for (const progress of runs) {
      const card = this.#cards.get(progress.run.id) ?? new LiveCard();
      this.#cards.set(progress.run.id, card);
      if (!card.element.parentNode) this.element.append(card.element);
      if (!this.element.contains(this.picker)) card.header.append(this.picker);
      card.show(progress);
    }
  }
}

class LiveCard {
  life = new AbortController();
  title = make("h2", "grow");
  header = make("div", "bar", this.title);
  meter = Object.assign(make("progress", ""), { ariaLabel: "Cases done" });
  counts = hint();
  verdict = make("div", "verdict-line");
  links = make("p", "");
  plot = new Plot("The gain and its interval as results arrive", this.life.signal);
  element = make("section", "", this.header, this.meter, this.counts, this.verdict, this.links);

  /** @param {RunCard} progress */
  show({ run, isRunning, done, planned, failures, comparison, note, alert }) {
    const mood = { better: "good", worse: "bad", unclear: "" }[comparison?.verdict ?? "unclear"];
    this.element.className = `card stack live ${mood}`;
    const state = make("span", isRunning ? "pill good" : "pill", isRunning ? "running" : "latest");
    const comment = make("span", "muted", [run.variables, run.comment].filter(Boolean).join(" · "));
    replaceIfNew(this.title, state, " ", runLink(run), ...worktreePill(run), " ", comment);
    Object.assign(this.meter, { max: planned, value: done, hidden: !isRunning });
    const failed = `${grouped(failures)} failed`;
    const cases = `${grouped(done)} of ${grouped(planned)} cases`;
    this.counts.textContent = `${cases} · ${failed}`;

    this.verdict.replaceChildren(...(comparison ? describe(comparison) : []));
    if (alert) this.verdict.append(make("p", "notice bad", alert));
    const target = address("report", { a: comparison?.baseline.id, b: run.id });
    const words = comparison?.baseline.id
      ? `Compare with ${comparison.baseline.label}`
      : "Open the report";
    replaceIfNew(
      this.links,
      done ? link(target, words) : "",
      make("span", "muted", ` ${note ?? ""}`),
    );
    if (!comparison?.milestones.length) return this.plot.element.remove();
    if (!this.plot.element.parentNode) this.links.before(this.plot.element);
    this.plot.draw(() => narrowingChart(comparison, isRunning ? planned : comparison.pairs));
  }
}

/**
 * A link that is replaced between the press and the release of a click is not followed.
 * @param {HTMLElement} parent
 * @param {...(Node | string)} children
 */
function replaceIfNew(parent, ...children) {
  const fresh = /** @type {HTMLElement} */ (parent.cloneNode());
  fresh.append(...children);
  if (!fresh.isEqualNode(parent)) parent.replaceChildren(...fresh.childNodes);
}

/**
 * @param {CardComparison} comparison
 */
function describe({ baseline, verdict, gain, interval, pairs, wins, losses, alerts, isFinal }) {
  const unclear = isFinal ? "no clear change" : "not yet clear";
  const words =
    verdict === "unclear"
      ? `against ${baseline.label}: ${unclear}`
      : `${verdict} than ${baseline.label}`;
  const figure = make("b", "gain", gain === null ? "" : percent(gain));
  const range = interval
    ? `95% interval ${interval.map((end) => percent(end)).join(" to ")}`
    : "Too few pairs for an interval";
  const tally = `${grouped(pairs)} pairs · ${grouped(wins)} wins · ${grouped(losses)} losses`;
  const text = make("div", "", make("p", "", figure, ` ${words}`));
  text.append(make("p", "range", range), hint(tally));
  const gauge = gain !== null && interval ? [makeGauge({ gain, interval })] : [];
  return [text, ...gauge, ...alerts.map((alert) => make("p", "notice bad", alert))];
}

/**
 * @param {CardComparison} comparison
 * @param {number} planned
 * @returns {import("../chart.js").ChartConfig}
 */
function narrowingChart({ milestones }, planned) {
  /** @param {number} end */
  const edge = (end) =>
    milestones.flatMap(({ pairs, interval }) => (interval ? [{ x: pairs, y: interval[end] }] : []));
  const gains = milestones.map(({ pairs, gain }) => ({ x: pairs, y: gain }));
  // The first intervals are vast, and would flatten the rest.
  const later = milestones.slice(Math.floor(milestones.length / 4));
  const values = [0, ...later.flatMap(({ gain, interval }) => [gain, ...(interval ?? [])])];
  const [least, most] = [Math.min(...values), Math.max(...values)];
  const margin = (most - least) / 8 || 0.01;
  const band = { borderWidth: 0, backgroundColor: `${colour("b")}33` };
  const datasets = [
    line("gain", gains, "b"),
    level("no change", [0, planned], 0, "muted"),
    { ...line("low", edge(0), "b"), ...band },
    { ...line("high", edge(1), "b"), ...band, fill: "-1" },
  ];
  /** @param {number | string} value */
  const callback = (value) => withoutIdleZero(percent(Number(value)));
  const ticks = { callback, includeBounds: false, maxTicksLimit: 5 };
  const x = {
    ...axis("Pairs, with an interval that is valid at every look"),
    min: 0,
    max: planned,
  };
  const y = { ...axis("Gain"), min: least - margin, max: most + margin, ticks };
  const plugins = { legend: { display: false }, tooltip: { enabled: false } };
  return scatterPlot(datasets, { scales: { x, y }, plugins });
}
