// The table of cases. Only one page of rows is in the document, so its size costs little.

import { textAt, valueAt } from "./cases.js";
import { find, grouped, make, makeButton } from "./dom.js";

const PAGE_ROWS = 25;

export class CaseTable {
  /**
   * @param {import("./cases.js").Cases} cases
   * @param {(seed: string) => void} openReplay
   */
  constructor(cases, openReplay) {
    this.cases = cases;
    this.openReplay = openReplay;
    this.replays = new Set(cases.report.replays);
    this.hasReplayColumn = this.replays.size > 0;
    this.filter = find("#filter", HTMLInputElement);
    this.subset = find("#subset", HTMLSelectElement);
    this.previous = find("#previous", HTMLButtonElement);
    this.next = find("#next", HTMLButtonElement);
    this.columns = cases.report.columns.filter(({ values }) =>
      values.some((value) => value !== null),
    );
    this.sortColumn = cases.column(cases.report.measure);
    this.isAscending = !cases.report.lowerIsBetter;
    /** Failures lead until the user picks an order. */
    this.failuresLead = true;
    this.sorted = cases.rows;
    this.shown = cases.rows;
    this.page = 0;

    this.headings = this.columns.map((column) => {
      const heading = make(
        "th",
        column.kind,
        makeButton(column.title, () => this.sortBy(column)),
      );
      heading.title = `In a filter: ${column.key}`;
      return heading;
    });
    const extra = this.hasReplayColumn ? [make("th", "text", "Replay")] : [];
    const [seed, ...others] = this.headings;
    find("#cases thead", HTMLElement).append(make("tr", "", seed, ...extra, ...others));
    for (const control of [this.filter, this.subset])
      control.addEventListener("input", () => this.select());
    this.previous.addEventListener("click", () => this.showPage(this.page - 1));
    this.next.addEventListener("click", () => this.showPage(this.page + 1));
    this.sort();
  }

  /**
   * Shows one case alone.
   * @param {string} seed
   */
  reveal(seed) {
    this.filter.value = seed;
    this.subset.value = "all";
    this.select();
    this.filter.scrollIntoView({ block: "center" });
  }

  /** @param {import("./types").Column} column */
  sortBy(column) {
    this.isAscending = column !== this.sortColumn || !this.isAscending;
    this.sortColumn = column;
    this.failuresLead = false;
    this.sort();
  }

  sort() {
    const { rows, verdicts } = this.cases;
    const sign = this.isAscending ? 1 : -1;
    const keys = rows.map((row) => {
      const leads = this.failuresLead && (verdicts.at(-1)?.[row] ?? "AC") !== "AC";
      return leads ? -sign * Infinity : valueAt(this.sortColumn, row);
    });
    this.sorted = rows.toSorted((one, other) => {
      const [left, right] = [keys[one], keys[other]];
      // Empty cells go last in either order.
      if (left === null || right === null) return Number(left === null) - Number(right === null);
      return left < right ? -sign : left > right ? sign : 0;
    });
    const order = this.isAscending ? "ascending" : "descending";
    this.columns.forEach((column, place) => {
      this.headings[place].setAttribute("aria-sort", column === this.sortColumn ? order : "none");
    });
    this.select();
  }

  select() {
    const { cases } = this;
    /** @type {Record<string, (row: number) => boolean>} */
    const subsets = {
      all: () => true,
      failed: (row) => cases.hasFailed(row),
      loss: (row) => cases.column("outcome").values[row] === "loss",
      win: (row) => cases.column("outcome").values[row] === "win",
      replayed: (row) => this.replays.has(cases.seed(row)),
    };
    const complaint = find("#filter-error", HTMLElement);
    complaint.hidden = true;
    try {
      this.shown = this.sorted
        .filter(subsets[this.subset.value])
        .filter(cases.parseFilter(this.filter.value));
    } catch (error) {
      complaint.hidden = false;
      complaint.textContent = /** @type {Error} */ (error).message;
      this.shown = [];
    }
    this.showPage(0);
  }

  /** @param {number} page */
  showPage(page) {
    this.page = page;
    const [first, total] = [page * PAGE_ROWS, this.shown.length];
    const rows = this.shown.slice(first, first + PAGE_ROWS);
    find("#cases tbody", HTMLElement).replaceChildren(...rows.map((row) => this.makeRow(row)));
    find("#count", HTMLElement).textContent = total
      ? `${grouped(first + 1)}–${grouped(first + rows.length)} of ${grouped(total)}`
      : "No case matches";
    this.previous.disabled = page === 0;
    this.next.disabled = first + PAGE_ROWS >= total;
  }

  /** @param {number} row */
  makeRow(row) {
    const cells = this.columns.map((column) => make("td", column.kind, textAt(column, row)));
    const seed = this.cases.seed(row);
    if (this.hasReplayColumn) {
      const link = this.replays.has(seed) ? makeButton("Replay", () => this.openReplay(seed)) : "";
      cells.splice(1, 0, make("td", "text", link));
    }
    return make("tr", this.cases.hasFailed(row) ? "bad" : "", ...cells);
  }
}
