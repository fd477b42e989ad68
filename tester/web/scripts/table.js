// The table of cases. Only one page of rows is in the document, so its size costs little.

import { holdsWords, textAt, valueAt } from "./cases.js";
import { find, grouped, make, makeButton } from "./dom.js";
import { parseFilter } from "./filter.js";

const PAGE_ROWS = 25;

/**
 * @typedef {object} TableHooks
 * @property {(seed: string) => void} open
 * @property {(seed: string) => string} buttonText What the button that opens a case says.
 * @property {(state: URLSearchParams) => void} onState
 */

/** What it shows follows from its state alone: `filter`, `show`, `sort` and `page`. */
export class CaseTable {
  /**
   * @param {HTMLElement} root
   * @param {import("./cases.js").Cases} cases
   * @param {TableHooks} hooks
   */
  constructor(root, cases, hooks) {
    this.root = root;
    this.cases = cases;
    this.hooks = hooks;
    this.filter = find("#filter", HTMLInputElement, root);
    this.subset = find("#subset", HTMLSelectElement, root);
    this.previous = find("#previous", HTMLButtonElement, root);
    this.next = find("#next", HTMLButtonElement, root);
    this.columns = cases.report.columns.filter(({ values }) =>
      values.some((value) => value !== null),
    );
    this.state = new URLSearchParams();
    /** The rows in the order of `sortedBy`. */
    this.sorted = cases.rows;
    /** @type {string | undefined} */
    this.sortedBy = undefined;
    this.shown = cases.rows;
    this.page = 0;

    const replays = new Set(cases.report.replays);
    /** @type {Map<string, (row: number) => boolean>} */
    this.subsets = new Map([["failed", (row) => cases.hasFailed(row)]]);
    for (const outcome of cases.outcomes ? ["loss", "win"] : []) {
      this.subsets.set(outcome, (row) => cases.outcomes?.[row] === outcome);
    }
    if (replays.size) this.subsets.set("replayed", (row) => replays.has(cases.seed(row)));
    for (const option of [...this.subset.options]) {
      if (option.value !== "all" && !this.subsets.has(option.value)) option.remove();
    }

    this.headings = this.columns.map((column) => {
      const heading = make(
        "th",
        cellClass(column),
        makeButton(column.title, () => this.sortBy(column)),
      );
      heading.title = `In a filter: ${column.key}`;
      return heading;
    });
    const [seed, ...others] = this.headings;
    find("thead", HTMLElement, root).append(make("tr", "", seed, make("th", "opener"), ...others));
    this.filter.addEventListener("input", () => this.change({ filter: this.filter.value }));
    this.subset.addEventListener("input", () => this.change({ show: this.subset.value }));
    this.previous.addEventListener("click", () => this.change({ page: String(this.page) }));
    this.next.addEventListener("click", () => this.change({ page: String(this.page + 2) }));
  }

  /** The seeds that pass, in the table's order. */
  seeds() {
    return this.shown.map((row) => this.cases.seed(row));
  }

  /**
   * Takes a change that the user made. Any but a new page goes back to the first.
   * @param {Record<string, string>} changes
   */
  change(changes) {
    const state = new URLSearchParams({ ...Object.fromEntries(this.state), page: "", ...changes });
    const usual = { filter: "", show: "all", sort: "", page: "1" };
    for (const [key, value] of Object.entries(usual)) {
      if (!state.get(key) || state.get(key) === value) state.delete(key);
    }
    this.setState(state);
    this.hooks.onState(new URLSearchParams(state));
  }

  /** @param {URLSearchParams} state Other keys than the table's are dropped. */
  setState(state) {
    const own = [...state].filter(([key]) => ["filter", "show", "sort", "page"].includes(key));
    this.state = new URLSearchParams(own);
    const [filter, show] = [state.get("filter") ?? "", state.get("show") ?? ""];
    if (this.filter.value !== filter) this.filter.value = filter;
    this.subset.value = this.subsets.has(show) ? show : "all";
    this.sort(state.get("sort") ?? "");
    this.select(filter, show);
    const lastPage = Math.ceil(this.shown.length / PAGE_ROWS);
    this.showPage(Math.max(0, Math.min(Math.floor(Number(state.get("page"))) || 1, lastPage) - 1));
  }

  /** @param {import("./types").Column} column */
  sortBy(column) {
    const isAscending = this.headings[this.columns.indexOf(column)].ariaSort === "ascending";
    this.change({ sort: isAscending ? `-${column.key}` : column.key });
  }

  /** @param {string} order A key, or `-key` to descend. With neither: failures, then the worst. */
  sort(order) {
    if (order === this.sortedBy) return;
    this.sortedBy = order;
    const { cases } = this;
    const chosen = cases.byKey.get(order) ?? cases.byKey.get(order.replace(/^-/, ""));
    const column = chosen ?? cases.column(cases.report.measure);
    const sign = (chosen ? order !== chosen.key : column.lowerIsBetter) ? -1 : 1;
    const keys = cases.rows.map((row) =>
      !chosen && cases.runFailed(row) ? -sign * Infinity : valueAt(column, row),
    );
    this.sorted = cases.rows.toSorted((one, other) => {
      const [left, right] = [keys[one], keys[other]];
      // Empty cells go last in either order.
      if (left === null || right === null) return Number(left === null) - Number(right === null);
      return left < right ? -sign : left > right ? sign : 0;
    });
    const direction = sign > 0 ? "ascending" : "descending";
    for (const [place, heading] of this.headings.entries()) {
      heading.ariaSort = this.columns[place] === column ? direction : "none";
    }
  }

  /**
   * @param {string} filter
   * @param {string} show
   */
  select(filter, show) {
    const complaint = find("#filter-error", HTMLElement, this.root);
    const reading = find("#filter-reading", HTMLElement, this.root);
    complaint.textContent = reading.textContent = "";
    try {
      const terms = parseFilter(this.cases, filter);
      const inSubset = this.subsets.get(show) ?? (() => true);
      this.shown = this.sorted.filter(
        (row) => inSubset(row) && terms.every(({ test }) => test(row)),
      );
      if (terms.length)
        reading.textContent = `Cases with ${terms.map(({ words }) => words).join(", and ")}`;
    } catch (error) {
      complaint.textContent = /** @type {Error} */ (error).message;
      this.shown = [];
    }
    complaint.hidden = !complaint.textContent;
    reading.hidden = !reading.textContent;
  }

  /** @param {number} page */
  showPage(page) {
    this.page = page;
    const [first, total] = [page * PAGE_ROWS, this.shown.length];
    const rows = this.shown.slice(first, first + PAGE_ROWS);
    find("tbody", HTMLElement, this.root).replaceChildren(...rows.map((row) => this.makeRow(row)));
    find("#count", HTMLElement, this.root).textContent = total
      ? `${grouped(first + 1)}–${grouped(first + rows.length)} of ${grouped(total)}`
      : "No case matches";
    this.previous.disabled = page === 0;
    this.next.disabled = first + PAGE_ROWS >= total;
  }

  /** @param {number} row */
  makeRow(row) {
    const [first, ...others] = this.columns.map((column) => {
      const cell = make("td", cellClass(column), textAt(column, row));
      // A narrow page has no room for columns, and names each figure in place.
      cell.dataset.title = column.title;
      const value = column.values[row];
      if (column.kind === "change" && value !== null && value !== 1) {
        cell.classList.add(Number(value) > 1 ? "good" : "bad");
      }
      return cell;
    });
    const seed = this.cases.seed(row);
    const opener = make(
      "td",
      "opener",
      makeButton(this.hooks.buttonText(seed), () => this.hooks.open(seed)),
    );
    return make("tr", this.cases.runFailed(row) ? "bad" : "", first, opener, ...others);
  }
}

/** @param {import("./types").Column} column */
function cellClass(column) {
  if (column.kind === "score") return "number";
  return holdsWords(column) && column.kind !== "prose" ? "text" : column.kind;
}
