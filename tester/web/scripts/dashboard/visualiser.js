// The contest's web visualiser in a sandboxed frame, with the case and an answer filled in.

import { make, makeButton } from "../dom.js";
import { makeFrame } from "../frame.js";
import { get, post } from "./api.js";
import { describeRun, errorNotice, hint, showError } from "./controls.js";

/**
 * @param {HTMLElement} stage
 * @param {import("./types").CaseFacts} facts
 * @param {string[]} runs
 * @param {AbortSignal} signal
 */
export async function showVisualiser(stage, facts, runs, signal) {
  const { address, frame: url, missing } = await get("visualiser", {}, signal);
  const problem = errorNotice(missing.length && `The copy lacks ${missing.join(", ")}.`);
  const fetchButton = makeButton(url ? "Fetch it again" : "Fetch it", async () => {
    fetchButton.disabled = true;
    try {
      await post("fetch-visualiser", {});
      await showVisualiser(stage, facts, runs, signal);
    } catch (error) {
      showError(problem, error);
      fetchButton.disabled = false;
    }
  });
  if (!url) {
    fetchButton.className = "primary";
    return stage.replaceChildren(...(address ? offer(address, fetchButton) : advice()), problem);
  }

  const { seed } = facts;
  const input = await get("input", { seed, runs: runs.join() }, signal);
  const panels = facts.answers.map(({ run, text, note }) => {
    const title = make("h3", "", describeRun(run));
    if (text === null) return make("div", "stack", title, hint(note ?? ""));
    const frame = makeFrame(`Web visualiser: ${run.label}`, { url });
    frame.sandbox.add("allow-downloads");
    // A sandboxed frame has no origin to address it by.
    const fill = () => frame.contentWindow?.postMessage({ seed, input, output: text }, "*");
    frame.addEventListener("load", fill, { once: true });
    return make("div", "stack", title, frame);
  });
  stage.replaceChildren(problem, make("div", "columns visualisers", ...panels));
  if (address) stage.append(make("p", "bar muted", `A copy of ${address}`, fetchButton));
}

/**
 * @param {string} address
 * @param {HTMLButtonElement} button
 */
function offer(address, button) {
  const title = make("h2", "", "The web visualiser has not been fetched yet");
  const where = hint("It is at ", make("code", "", address), ". Once fetched, it works offline.");
  return [title, where, make("p", "", button)];
}

function advice() {
  const example = 'visualiser = "https://img.atcoder.jp/ahc000/example.html"';
  return [
    make("h2", "", "No web visualiser is set"),
    hint("Put its address, or the path of a saved copy, under [problem] in tester.toml:"),
    make("pre", "", example),
    hint(
      "Or start the dashboard with ",
      make("code", "", "tester serve --visualiser ADDRESS"),
      ".",
    ),
  ];
}
