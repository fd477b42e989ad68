// The table of runs, where they are named, found and picked for comparing.

import { grouped, make, makeButton } from "../dom.js";
import { post } from "./api.js";
import {
  describeRun,
  errorNotice,
  routedTable,
  runLink,
  showError,
  worktreePill,
} from "./controls.js";
import { address, currentRoute, go, listIn, remember } from "./route.js";

/** @import { TableColumn } from "../table.js" */
/** @import { RunsRow, RunsView } from "./types" */

const MEAN = new Intl.NumberFormat("en-US", { minimumFractionDigits: 1, maximumFractionDigits: 1 });

export class RunsTable {
  /** @type {RunsRow[]} Newest first. */
  #runs = [];
  #error = errorNotice();
  #news = Object.assign(make("p", "notice"), { hidden: true, role: "status" });
  #search = Object.assign(make("input", "grow"), {
    type: "search",
    placeholder: "Find by name, comment, variable, solver or commit",
    ariaLabel: "Find runs",
  });
  #compare = makeButton("Compare", () => {
    const [b, a] = this.#pickedIds();
    go(address("report", { a, b }));
  });
  #grid = makeButton("Grid and map", () =>
    go(address("grid", { runs: this.#pickedIds().reverse().join() })),
  );

  /** @param {RunsView} view */
  constructor(view) {
    const { params } = currentRoute();
    this.picked = new Set(listIn(params, "pick"));
    this.table = routedTable(this.#columns(view), (row) => row.run.id, "-started");
    this.#search.value = params.get("find") ?? "";
    this.#search.addEventListener("input", () => {
      remember({ find: this.#search.value });
      this.show(this.#runs);
    });
    this.#compare.title = "Tick two runs";
    this.#grid.title = "Tick two runs or more";
    const tools = [this.#compare, this.#grid, this.#search, this.table.pager];
    const bar = make("div", "bar", make("h2", "", "Runs"), ...tools);
    this.element = make("section", "card stack", bar, this.#error, this.#news, this.table.element);
    this.element.id = "all-runs";
  }

  /** @param {RunsRow[]} runs */
  show(runs) {
    this.#runs = runs;
    const words = this.#search.value.toLowerCase().split(/\s+/);
    /** @param {RunsRow} row */
    const matches = ({ run, solver, commit }) => {
      const text = [run.id, describeRun(run), solver, commit].join(" ").toLowerCase();
      return words.every((word) => text.includes(word));
    };
    this.table.show(runs, matches);
    this.#enableButtons();
  }

  #pickedIds() {
    return this.#runs.map((row) => row.run.id).filter((id) => this.picked.has(id));
  }

  #enableButtons() {
    const count = this.#pickedIds().length;
    this.#compare.disabled = count !== 2;
    this.#grid.disabled = count < 2;
  }

  /**
   * @param {RunsView} view
   * @returns {TableColumn<RunsRow>[]}
   */
  #columns(view) {
    return [
      { title: "", show: (row) => this.#tickBox(row) },
      {
        key: "run",
        title: "Run",
        className: "text",
        value: ({ run }) => withoutName(run),
        show: ({ run }) =>
          make("span", "", runLink({ ...run, label: withoutName(run) }), ...worktreePill(run)),
      },
      this.#editable("name", "Name"),
      {
        key: "figure",
        title: view.heading.replace(/./, (first) => first.toUpperCase()),
        className: "figure",
        value: (row) => row.figure,
        text: (row) => `${row.figureText} ${row.isBest}`,
        show: ({ figureText, isBest }) =>
          isBest
            ? Object.assign(make("b", "best", figureText), { title: "The best on these seeds" })
            : figureText,
      },
      {
        key: "mean",
        title: "Mean score",
        value: (row) => row.meanScore,
        text: ({ meanScore }) => (meanScore === null ? "" : MEAN.format(meanScore)),
      },
      {
        key: "cases",
        title: "Cases",
        value: (row) => row.cases,
        text: (row) => `${row.cases} ${row.state}`,
        show: showCases,
      },
      {
        key: "failures",
        title: "Failed",
        value: (row) => row.failures,
        show: ({ failures }) => make("span", failures ? "pill bad" : "muted", grouped(failures)),
      },
      {
        key: "time",
        title: "Max ms",
        value: ({ maxTimeMs }) => (maxTimeMs === null ? null : Math.round(maxTimeMs)),
      },
      this.#editable("comment", "Comment"),
      {
        key: "variables",
        title: "Variables",
        className: "text clip",
        value: (row) => row.run.variables,
      },
      { key: "solver", title: "Solver", className: "text clip", value: (row) => row.solver },
      { key: "commit", title: "Commit", className: "text", value: (row) => row.commit },
      {
        key: "started",
        title: "Started",
        value: (row) => row.startedMs,
        text: (row) => row.started.replace(`${new Date().getFullYear()}-`, ""),
      },
    ];
  }

  /** @param {RunsRow} row */
  #tickBox({ run }) {
    const box = Object.assign(make("input", ""), { type: "checkbox" });
    box.ariaLabel = `Pick ${run.tag}`;
    box.checked = this.picked.has(run.id);
    box.addEventListener("change", () => {
      if (box.checked) this.picked.add(run.id);
      else this.picked.delete(run.id);
      remember({ pick: [...this.picked].join() });
      this.#enableButtons();
    });
    return box;
  }

  /**
   * @param {"name" | "comment"} key
   * @param {string} title
   * @returns {TableColumn<RunsRow>}
   */
  #editable(key, title) {
    /** @param {RunsRow} row */
    const show = ({ run }) => {
      const box = make("input", "in-place");
      box.value = box.defaultValue = box.title = run[key] ?? "";
      box.placeholder = `Add a ${key}`;
      box.ariaLabel = `${title} of ${run.tag}`;
      box.addEventListener("keydown", (event) => {
        // Enter also ends a word in a Japanese input method.
        if (event.isComposing) return;
        if (event.key === "Escape") box.value = box.defaultValue;
        if (event.key === "Escape" || event.key === "Enter") box.blur();
      });
      box.addEventListener("blur", async () => {
        let failure;
        if (box.value !== box.defaultValue) {
          await post(key, { run: run.id, text: box.value }).then(
            (news) => {
              box.defaultValue = box.value;
              Object.assign(this.#news, { hidden: !news, textContent: news });
            },
            (error) => (failure = error),
          );
        }
        box.ariaInvalid = failure ? "true" : null;
        showError(this.#error, failure);
      });
      return box;
    };
    return { key, title, className: `text ${key}`, value: (row) => row.run[key], show };
  }
}

/**
 * What a run is called apart from its name, which has a column of its own.
 * @param {import("./types").RunLabel} run
 */
function withoutName({ name, tag, label }) {
  return name === null ? label : tag;
}

/** @param {RunsRow} row */
function showCases({ cases, planned, state }) {
  if (state === "finished") return grouped(cases);
  const words = { running: "running", stoppedEarly: "settled", unfinished: "unfinished" };
  const pill = make("span", state === "running" ? "pill good" : "pill", words[state]);
  const cell = make("span", "", pill, ` ${grouped(cases)}`);
  return Object.assign(cell, { title: `${grouped(cases)} of ${grouped(planned)} cases` });
}
