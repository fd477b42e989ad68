// The report's cases, held by column, and the filter's small language.

import { grouped } from "./dom.js";

/** @typedef {import("./types").Column} Column */
/** @typedef {number | bigint | string} Value */

/** @type {Record<string, (value: Value, bound: Value) => boolean>} */
const SIGNS = {
  "<=": (value, bound) => value <= bound,
  ">=": (value, bound) => value >= bound,
  "==": (value, bound) => value >= bound && value <= bound,
  "=": (value, bound) => value >= bound && value <= bound,
  "!=": (value, bound) => value < bound || value > bound,
  "<": (value, bound) => value < bound,
  ">": (value, bound) => value > bound,
};

/**
 * A ratio as a signed percentage, or as a factor once that is easier to read.
 * @param {number} ratio
 */
export function percent(ratio) {
  if (ratio >= 10) return `×${grouped(Number(ratio.toPrecision(3)))}`;
  const change = (ratio - 1) * 100;
  const size =
    Math.abs(change) < 1 ? Number(Math.abs(change).toPrecision(2)) : Math.abs(change).toFixed(1);
  return `${change > 0 ? "+" : change < 0 ? "−" : ""}${size}%`;
}

/**
 * A percentage as an axis shows it.
 * @param {string} text
 */
export function withoutIdleZero(text) {
  return text.replace(".0%", "%");
}

/** @param {Column} column */
function holdsWords({ kind }) {
  return kind === "text" || kind === "prose";
}

/**
 * @param {Column} column
 * @param {number} row
 * @returns {Value | null}
 */
export function valueAt(column, row) {
  const value = column.values[row];
  return typeof value === "string" && !holdsWords(column) ? BigInt(value) : value;
}

/**
 * @param {Column} column
 * @param {number} row
 */
export function textAt(column, row) {
  const value = valueAt(column, row);
  if (value === null) return "";
  if (typeof value === "string" || column.kind === "seed") return String(value);
  if (column.kind === "change") return percent(Number(value));
  return column.kind === "ratio" ? Number(value).toFixed(4) : grouped(value);
}

export class Cases {
  /** @param {import("./types").Report} report */
  constructor(report) {
    this.report = report;
    this.byKey = new Map(report.columns.map((column) => [column.key, column]));
    this.rows = report.columns[0].values.map((_, row) => row);
    this.verdicts = report.runs.map((run) => this.column(run.verdict).values);
  }

  /** @param {string} key */
  column(key) {
    const column = this.byKey.get(key);
    if (!column) throw new Error(`no column is called ${key}`);
    return column;
  }

  /** @param {number} row */
  seed(row) {
    return String(this.report.columns[0].values[row]);
  }

  /** @param {number} row */
  hasFailed(row) {
    return this.verdicts.some((verdicts) => (verdicts[row] ?? "AC") !== "AC");
  }

  /**
   * The test that a filter stands for. It throws if a condition cannot be read.
   * @param {string} filter Conditions such as `n>=30`, seeds, and words to look for.
   * @returns {(row: number) => boolean}
   */
  parseFilter(filter) {
    const terms = filter
      .toLowerCase()
      .replace(/\s*([<>=!]+)\s*/g, "$1")
      .split(/[\s,]+/)
      .filter(Boolean);
    const seeds = new Set(
      terms.filter((term) => /^\d+$/.test(term)).map((term) => String(BigInt(term))),
    );
    const tests = terms.filter((term) => !/^\d+$/.test(term)).map((term) => this.parseTerm(term));
    return (row) => (!seeds.size || seeds.has(this.seed(row))) && tests.every((test) => test(row));
  }

  /**
   * @param {string} term
   * @returns {(row: number) => boolean}
   */
  parseTerm(term) {
    const [, key, sign, text] = /^(.+?)(<=|>=|==|!=|<|>|=)(.*)$/.exec(term) ?? [];
    if (!key) {
      const texts = this.report.columns.filter(holdsWords);
      return (row) => texts.some((column) => textAt(column, row).toLowerCase().includes(term));
    }
    const column = this.byKey.get(key);
    if (!column) {
      throw new Error(
        `No column is called ${key}. Try ${this.report.columns.map((each) => each.key).join(", ")}.`,
      );
    }
    if (holdsWords(column)) return (row) => SIGNS[sign](textAt(column, row).toLowerCase(), text);
    const number = Number(text.replace(/%$/, "") || NaN);
    if (Number.isNaN(number)) throw new Error(`${key}${sign} needs a number.`);
    const exact = /^-?\d+$/.test(text) ? BigInt(text) : number;
    const bound = column.kind === "change" ? 1 + number / 100 : exact;
    return (row) => {
      const value = valueAt(column, row);
      return value !== null && SIGNS[sign](value, bound);
    };
  }
}
