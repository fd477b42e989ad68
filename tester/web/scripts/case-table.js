// The report's table of cases, with its filter.

import { holdsWords, textAt, valueAt } from "./cases.js";
import { find, make, makeButton } from "./dom.js";
import { parseFilter } from "./filter.js";
import { Table } from "./table.js";

/** The keys of the address from which all that it shows follows. */
export const STATE_KEYS = ["filter", "show", "sort", "page"];

/**
 * @typedef {object} CaseTableHooks
 * @property {(seed: string) => void} open
 * @property {(seed: string) => string} buttonText What the button that opens a case says.
 * @property {(state: URLSearchParams) => void} onState
 */

export class CaseTable {
  state = new URLSearchParams();

  /**
   * @param {HTMLElement} root
   * @param {import("./cases.js").Cases} cases
   * @param {CaseTableHooks} hooks
   */
  constructor(root, cases, hooks) {
    this.root = root;
    this.cases = cases;
    this.hooks = hooks;
    this.filter = find("#filter", HTMLInputElement, root);
    this.subset = find("#subset", HTMLSelectElement, root);

    const replays = new Set(cases.report.replays);
    /** @type {Map<string, (row: number) => boolean>} */
    this.subsets = new Map([["failed", (row) => cases.hasFailed(row)]]);
    for (const outcome of cases.outcomes ? ["loss", "win"] : []) {
      this.subsets.set(outcome, (row) => cases.outcomes?.[row] === outcome);
    }
    if (replays.size) this.subsets.set("replayed", (row) => replays.has(cases.seed(row)));
    for (const option of [...this.subset.options]) {
      if (option.value && !this.subsets.has(option.value)) option.remove();
    }

    const filled = cases.report.columns.filter(({ values }) => values.some((it) => it !== null));
    const [seed, ...others] = filled.map(tableColumn);
    /** @param {number} row */
    const show = (row) =>
      makeButton(hooks.buttonText(cases.seed(row)), () => hooks.open(cases.seed(row)));
    const measure = cases.column(cases.report.measure);
    this.table = new Table([seed, { title: "", className: "opener", show }, ...others], {
      usualSort: measure.lowerIsBetter ? `-${measure.key}` : measure.key,
      isFlagged: (row) => cases.runFailed(row),
      pageRows: 25,
      onState: (state) => this.#record(state),
    });
    this.filter.after(this.table.pager);
    root.append(this.table.element);
    this.filter.addEventListener("input", () => this.change({ filter: this.filter.value }));
    this.subset.addEventListener("input", () => this.change({ show: this.subset.value }));
  }

  /** The seeds that pass, in the table's order. */
  seeds() {
    return this.table.rows.map((row) => this.cases.seed(row));
  }

  /**
   * Takes a change that the user made, and goes back to the first page.
   * @param {Record<string, string>} changes
   */
  change(changes) {
    this.#record({ page: "", ...changes });
    this.setState(this.state);
  }

  /** @param {Record<string, string>} changes An empty value removes its key. */
  #record(changes) {
    const entries = Object.entries({ ...Object.fromEntries(this.state), ...changes });
    this.state = new URLSearchParams(entries.filter(([, value]) => value));
    this.hooks.onState(new URLSearchParams(this.state));
  }

  /** @param {URLSearchParams} state Other keys than the table's are dropped. */
  setState(state) {
    this.state = new URLSearchParams([...state].filter(([key]) => STATE_KEYS.includes(key)));
    const filter = state.get("filter") ?? "";
    const show = state.get("show") ?? "";
    if (this.filter.value !== filter) this.filter.value = filter;
    this.subset.value = this.subsets.has(show) ? show : "";
    const passes = this.#read(filter);
    const inSubset = this.subsets.get(show) ?? (() => true);
    this.table.setState(state);
    this.table.show(this.cases.rows, (row) => inSubset(row) && passes(row));
  }

  /**
   * Says under the box how a filter was read, or why it was not.
   * @param {string} filter
   * @returns {(row: number) => boolean}
   */
  #read(filter) {
    const error = find("#filter-error", HTMLElement, this.root);
    const reading = find("#filter-reading", HTMLElement, this.root);
    error.textContent = reading.textContent = "";
    try {
      const terms = parseFilter(this.cases, filter);
      const words = terms.map((term) => term.words).join(", and ");
      reading.textContent = words && `Cases with ${words}`;
      return (row) => terms.every(({ test }) => test(row));
    } catch (cause) {
      error.textContent = /** @type {Error} */ (cause).message;
      return () => false;
    } finally {
      error.hidden = !error.textContent;
      reading.hidden = !reading.textContent;
    }
  }
}

/**
 * @param {import("./types").Column} column
 * @returns {import("./table.js").TableColumn<number>}
 */
function tableColumn(column) {
  const { key, title, kind } = column;
  const isWord = holdsWords(column) && kind !== "prose";
  return {
    key,
    title,
    tooltip: `In a filter: ${key}`,
    className: isWord ? "text" : kind === "score" ? "number" : kind,
    value: (row) => valueAt(column, row),
    show(row) {
      const factor = kind === "change" ? Number(column.values[row] ?? 1) : 1;
      const text = textAt(column, row);
      return factor === 1 ? text : make("span", factor > 1 ? "good" : "bad", text);
    },
  };
}
