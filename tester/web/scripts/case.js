// One case of one run or of two: how each did, its standard error, its picture or replay, and
// its series.

import { make, makeCopyButton } from "./dom.js";
import { makeFrame } from "./frame.js";
import { mountTraces } from "./traces.js";

/** @typedef {import("./types").CaseSide} CaseSide */

/**
 * @param {CaseSide} side
 * @param {string} title
 */
function makeStderr({ stderr, failure }, title) {
  if (!stderr) return failure && stderr === "" ? [make("p", "muted", `${title} is empty.`)] : [];
  const details = make("details", "stderr", make("summary", "", title), make("pre", "", stderr));
  details.open = failure !== null;
  return [details];
}

/**
 * @param {CaseSide} side
 * @param {string | undefined} url
 */
function makeSide(side, url) {
  const { label, outcome, failure, picture, note } = side;
  const heading = make("h2", "", make("span", "label", label), make("span", "outcome", outcome));
  const words = make("div", "words", ...makeStderr(side, "Standard error"));
  if (failure) words.prepend(make("p", "notice bad", failure));
  if (note) words.append(make("p", "notice", note));
  const frames = picture === null ? [] : [makeFrame(label, url ? { url } : { html: picture })];
  return make("section", "card", heading, words, ...frames);
}

/**
 * What the player does not show of a side that it plays.
 * @param {CaseSide} side
 * @param {string} title
 */
function makeRemarks(side, title) {
  return side.note
    ? [makeSide(side, undefined)]
    : makeStderr(side, title).map((part) => make("section", "card", part));
}

/**
 * @param {HTMLElement} root It must be on the screen.
 * @param {import("./types").CaseView} view
 * @param {TurnOptions & {frameUrl?: (side: number) => string}} [options] With `frameUrl`, pictures
 *   are loaded from there, and so do not share this page's address and security policy.
 * @returns {Mounted}
 */
export function mountCase(root, { title, command, sides, replay, traces }, options = {}) {
  const heading = make("h1", "", title);
  heading.id = "case-title";
  const header = make("header", "", heading, make("p", "muted", replay?.facts ?? ""));
  const cards = sides.flatMap((side, place) =>
    replay
      ? makeRemarks(side, sides.length > 1 ? `Standard error of ${"AB"[place]}` : "Standard error")
      : makeSide(side, options.frameUrl?.(place)),
  );
  const element = make("div", "case stack", header);
  if (cards.length) element.append(make("div", replay ? "sides remarks" : "sides", ...cards));
  root.replaceChildren(element);
  const player = replay && mountReplay(element, replay.recording, options);
  const charts = traces && mountTraces(element, traces);
  if (command) {
    if (!replay && sides.every(({ picture, note }) => picture === null && !note)) {
      element.append(
        make("p", "muted", "This command writes the case's own page, with its picture:"),
      );
    }
    const copy = makeCopyButton(() => command);
    element.append(make("p", "command card", make("code", "", command), copy));
  }
  // The last lines say why a program ended.
  for (const text of element.querySelectorAll("pre")) text.scrollTop = text.scrollHeight;
  return {
    destroy() {
      player?.destroy();
      charts?.destroy();
      element.remove();
    },
  };
}
