// Asking the server, several times a second, whether anything has changed.
//
// An open stream would take one of the six connections that a browser allows for all of its tabs.

import { get } from "./api.js";

/** @import { ServerStatus } from "./types" */

const INTERVAL_MS = 300;
/** For a tab in the background, or a server that has stopped. */
const SLOW_INTERVAL_MS = 2000;
const GONE =
  "The server does not answer. If you have started it again, open the new address that it printed.";

const polls = new EventTarget();
/** @type {ServerStatus | null} */
let latest = null;
/** Why there is no status, such as a mistake in tester.toml. */
export let trouble = "";

/** @param {number} milliseconds */
const pause = (milliseconds) => new Promise((resume) => setTimeout(resume, milliseconds));

/** Starts asking, and returns once there is a first answer. */
export async function startPolling() {
  try {
    latest = await get("status", {});
  } catch (error) {
    latest = null;
    // Only a request that got no answer at all fails with a TypeError.
    trouble = error instanceof Error && !(error instanceof TypeError) ? error.message : GONE;
  }
  polls.dispatchEvent(new Event("poll"));
  setTimeout(startPolling, latest && !document.hidden ? INTERVAL_MS : SLOW_INTERVAL_MS);
}

/**
 * Calls `listen` now and at each poll, with null while the server does not answer.
 * @param {(status: ServerStatus | null) => void} listen
 * @param {AbortSignal} [signal]
 */
export function onStatus(listen, signal) {
  polls.addEventListener("poll", () => listen(latest), { signal });
  listen(latest);
}

/** @typedef {{of: "runsStamp" | "studiesStamp", value: string | undefined}} Stamp */

/**
 * Stands for the state of the runs or the studies. Take it before loading them.
 * @param {Stamp["of"]} of
 * @returns {Stamp}
 */
export function currentStamp(of) {
  return { of, value: latest?.[of] };
}

/**
 * Calls `refresh` whenever the stamp has changed. It rests between calls, for longer
 * if they are slow, so that the dashboard takes little CPU from the solver that is being timed.
 * @param {Stamp} stamp
 * @param {number} restMs
 * @param {AbortSignal} signal
 * @param {() => Promise<void>} refresh
 */
export function onChange({ of, value }, restMs, signal, refresh) {
  let isBusy = false;
  onStatus(async (status) => {
    if (!status || status[of] === value || isBusy || document.hidden) return;
    isBusy = true;
    const start = performance.now();
    // After a failure the stamp is still the old one, so a later poll tries again.
    await refresh().then(
      () => (value = status[of]),
      () => pause(SLOW_INTERVAL_MS),
    );
    await pause(Math.min(restMs, 10 * (performance.now() - start)));
    isBusy = false;
  }, signal);
}
