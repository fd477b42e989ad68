// The form that starts a run of a solver that `tester.toml` names, and stops it.

import { make, makeButton } from "../dom.js";
import { post } from "./api.js";
import { errorNotice, field, runOptions, select, showError } from "./controls.js";
import { onStatus } from "./status.js";

/** @import { LaunchStatus, RunLabel } from "./types" */

/** What was last typed is kept under this key, since most runs repeat the one before. */
const DRAFT = "launcher";

export class Launcher {
  #solver = select([], "");
  #seeds = Object.assign(make("input", "short"), { placeholder: "0-99" });
  #name = make("input", "short");
  #comment = Object.assign(make("input", ""), { placeholder: "What changed?" });
  #against = select([], "");
  #stopEarly = Object.assign(make("input", ""), { type: "checkbox" });
  #start = make("button", "primary", "Start run");
  #stop = makeButton("Stop", () => this.#send("stop", {}));
  #error = errorNotice();
  #summary = make("summary", "muted");
  #output = make("pre", "");
  #log = make("details", "", this.#summary, this.#output);
  /** @type {Record<string, string>} */
  #draft = JSON.parse(sessionStorage.getItem(DRAFT) ?? "{}");
  #texts = {
    solver: this.#solver,
    seeds: this.#seeds,
    name: this.#name,
    comment: this.#comment,
    against: this.#against,
  };
  #offered = "";

  /** @param {AbortSignal} signal */
  constructor(signal) {
    const comment = field("Comment", this.#comment);
    comment.classList.add("grow");
    const fields = [field("Solver", this.#solver), field("Seeds", this.#seeds)];
    fields.push(field("Name", this.#name), comment, field("Against", this.#against));
    const early = make("label", "bar", this.#stopEarly, "Stop early");
    const form = make("form", "bar", ...fields, early, this.#start, this.#stop);
    this.#stop.type = "button";
    this.element = make("section", "card stack", form, this.#error, this.#log);
    this.element.id = "launcher";

    form.addEventListener("input", () => this.#keepDraft());
    form.addEventListener("submit", async (event) => {
      event.preventDefault();
      const stopEarly = this.#stopEarly.checked && !this.#stopEarly.disabled;
      if (!(await this.#send("start", { ...this.#values(), stopEarly }))) return;
      this.#name.value = this.#comment.value = "";
      this.#keepDraft();
    });
    onStatus((status) => this.#show(status?.launch ?? null), signal);
  }

  /**
   * @param {string[]} solvers
   * @param {RunLabel[]} runs
   */
  offer(solvers, runs) {
    const baselines = runOptions(runs, "Nothing");
    if (JSON.stringify([solvers, baselines]) === this.#offered) return;
    this.#offered = JSON.stringify([solvers, baselines]);
    const named = solvers.map((name) => new Option(name, name));
    this.#solver.replaceChildren(new Option("Default", ""), ...named);
    this.#against.replaceChildren(...select(baselines, "").children);
    for (const [key, control] of Object.entries(this.#texts)) {
      const wanted = this.#draft[key] ?? "";
      if (control.value !== wanted) control.value = wanted;
      if (control.value !== wanted) control.value = "";
    }
    this.#stopEarly.checked = Boolean(this.#draft.stopEarly);
    this.#keepDraft();
  }

  #values() {
    return Object.fromEntries(Object.entries(this.#texts).map(([key, box]) => [key, box.value]));
  }

  #keepDraft() {
    this.#draft = { ...this.#values(), stopEarly: this.#stopEarly.checked ? "on" : "" };
    sessionStorage.setItem(DRAFT, JSON.stringify(this.#draft));
    this.#stopEarly.disabled = !this.#against.value;
    this.#seeds.placeholder = this.#against.value ? "The same" : "0-99";
  }

  /**
   * @param {"start" | "stop"} action
   * @param {object} body
   */
  async #send(action, body) {
    const failure = await post(action, body).catch((error) => error);
    showError(this.#error, failure);
    return !failure;
  }

  /** @param {LaunchStatus | null} launch */
  #show(launch) {
    const isRunning = launch?.state === "running" || launch?.state === "stopping";
    this.#start.hidden = this.#start.disabled = isRunning;
    this.#stop.hidden = !isRunning;
    this.#log.hidden = !launch;
    if (!launch) return;
    const words = {
      running: "Running",
      stopping: "Stopping",
      stopped: "Stopped",
      finished: "Finished",
      failed: "Could not run",
    };
    const summary = `${words[launch.state]}: ${launch.command}`;
    if (summary !== this.#summary.textContent) {
      this.#summary.textContent = summary;
      this.#log.open = launch.state === "failed";
      this.#log.className = launch.state === "failed" ? "bad" : "";
    }
    if (launch.output !== this.#output.textContent) this.#output.textContent = launch.output;
  }
}
