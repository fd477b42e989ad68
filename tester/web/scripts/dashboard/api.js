// Requests to `tester serve`. Their paths are relative, so each carries the secret in the address.

/** @import * as T from "./types" */

/**
 * @typedef {{
 *   status: T.ServerStatus, runs: T.RunsView, names: T.RunLabel[], cards: T.RunCard[],
 *   report: T.ReportView, source: T.SourceDiff, grid: T.Grid, case: T.CaseFacts,
 *   picture: import("../types").CaseView, input: string, visualiser: T.VisualiserState,
 *   studies: T.StudyRow[], study: T.StudyView,
 * }} Answers
 */

/** @param {Response} response */
async function read(response) {
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

/**
 * @template {keyof Answers} Name
 * @param {Name} name
 * @param {Record<string, string | null | undefined>} query
 * @param {AbortSignal} [signal]
 * @returns {Promise<Answers[Name]>}
 */
export async function get(name, query, signal) {
  const params = new URLSearchParams();
  for (const [key, value] of Object.entries(query)) if (value) params.set(key, value);
  return read(await fetch(`api/${name}?${params}`, { signal }));
}

/**
 * @param {"name" | "comment" | "start" | "stop" | "fetch-visualiser"} name
 * @param {object} body
 * @returns {Promise<string | null>} What else it changed, if the user must know.
 */
export async function post(name, body) {
  const headers = { "content-type": "application/json" };
  return read(await fetch(`api/${name}`, { method: "POST", headers, body: JSON.stringify(body) }));
}
