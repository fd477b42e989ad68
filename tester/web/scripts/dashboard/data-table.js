// A table that sorts and pages, keeps both in the address, and takes new rows while it is in use.

import { grouped, make, makeButton } from "../dom.js";
import { currentRoute, remember } from "./route.js";

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} key
 * @property {string} title
 * @property {(row: Row) => string | number | bigint | null} value What it sorts by.
 * @property {(row: Row) => Node | string} [show] Called again only when `text` changes.
 * @property {(row: Row) => string} [text]
 * @property {string} [className]
 */

const PAGE_ROWS = 50;

/** @template Row */
export class DataTable {
  /** @type {Row[]} In the order on screen. */
  rows = [];
  /** @type {Row[]} */
  #given = [];
  /** @type {Map<string, {line: HTMLTableRowElement, texts: string[]}>} */
  #lines = new Map();
  #body = make("tbody", "");
  #count = make("span", "muted");
  #previous = makeButton("Previous", () => this.#turnTo(this.page - 1));
  #next = makeButton("Next", () => this.#turnTo(this.page + 1));

  /**
   * @param {Column<Row>[]} columns
   * @param {(row: Row) => string} idOf
   * @param {string} usualSort A column's key, after `-` for the largest first.
   */
  constructor(columns, idOf, usualSort) {
    const { params } = currentRoute();
    this.columns = columns;
    this.idOf = idOf;
    this.sort = params.get("sort") ?? usualSort;
    this.page = Math.max(1, Math.floor(Number(params.get("page"))) || 1);
    this.heads = columns.map((column) => {
      const button = column.title && makeButton(column.title, () => this.#sortBy(column.key));
      return make("th", column.className ?? "", button);
    });
    const head = make("thead", "", make("tr", "", ...this.heads));
    this.element = make("div", "scroll", make("table", "data", head, this.#body));
    this.pager = make("span", "bar pager", this.#count, this.#previous, this.#next);
  }

  /** @param {Row[]} rows */
  show(rows) {
    this.#given = rows;
    this.rows = this.#sorted(rows);
    const pages = Math.max(1, Math.ceil(rows.length / PAGE_ROWS));
    this.page = Math.min(this.page, pages);
    const first = (this.page - 1) * PAGE_ROWS;
    const shown = this.rows.slice(first, first + PAGE_ROWS);

    const ids = new Set(shown.map(this.idOf));
    for (const [id, { line }] of this.#lines) {
      if (ids.has(id)) continue;
      line.remove();
      this.#lines.delete(id);
    }
    // A row that stays is not moved, so that it keeps the keyboard's focus.
    for (const [place, row] of shown.entries()) {
      const line = this.#lineOf(row);
      const there = this.#body.children[place] ?? null;
      if (there !== line) this.#body.insertBefore(line, there);
    }

    const range = `${grouped(first + 1)}–${grouped(first + shown.length)}`;
    this.#count.textContent = rows.length ? `${range} of ${grouped(rows.length)}` : "None";
    this.#previous.hidden = this.#next.hidden = pages === 1;
    this.#previous.disabled = this.page === 1;
    this.#next.disabled = this.page === pages;
  }

  /** @param {Row[]} rows */
  #sorted(rows) {
    const sign = this.sort.startsWith("-") ? -1 : 1;
    const place = this.columns.findIndex(({ key }) => key === this.sort.replace(/^-/, ""));
    for (const head of this.heads) head.ariaSort = null;
    if (place < 0) return rows;
    this.heads[place].ariaSort = sign < 0 ? "descending" : "ascending";
    const keyed = rows.map((row) => ({ row, value: this.columns[place].value(row) }));
    keyed.sort(({ value: a }, { value: b }) => {
      if (a === null || b === null) return Number(a === null) - Number(b === null);
      return sign * (a < b ? -1 : a > b ? 1 : 0);
    });
    return keyed.map(({ row }) => row);
  }

  /** @param {Row} row */
  #lineOf(row) {
    const id = this.idOf(row);
    const entry = this.#lines.get(id) ?? {
      line: make("tr", "", ...this.columns.map(({ className }) => make("td", className ?? ""))),
      texts: /** @type {string[]} */ ([]),
    };
    this.#lines.set(id, entry);
    entry.line.dataset.id = id;
    for (const [place, column] of this.columns.entries()) {
      const text = column.text?.(row) ?? plain(column.value(row));
      const cell = entry.line.cells[place];
      if (text === entry.texts[place] || cell.contains(document.activeElement)) continue;
      entry.texts[place] = text;
      cell.replaceChildren(column.show?.(row) ?? text);
    }
    return entry.line;
  }

  /** @param {string} key */
  #sortBy(key) {
    this.sort = this.sort === `-${key}` ? key : `-${key}`;
    remember({ sort: this.sort });
    this.#turnTo(1);
  }

  /** @param {number} page */
  #turnTo(page) {
    this.page = page;
    remember({ page: page > 1 ? String(page) : null });
    this.show(this.#given);
  }
}

/** @param {string | number | bigint | null} value */
function plain(value) {
  return typeof value === "string" ? value : value === null ? "" : grouped(value);
}
