// The replay's controls: one clock for one or two answers.

import { axis, destroyCharts, drawChart, line } from "../chart.js";
import { find, fromMarkup, grouped, isTyping, onSchemeChange } from "../dom.js";
import { makeShapes, paintKey } from "./board.js";
import { Panel } from "./panel.js";
import markup from "./player.html";

/** The turns in a step with Shift held. */
const LONG_STEP = 100;
/** The keys that move about in the Turn box. The player's other keys work from there too. */
const CARET_KEYS = ["ArrowLeft", "ArrowRight", "Home", "End"];

export class Player {
  /**
   * @param {HTMLElement} parent It must be on the screen, for the boards' size to be known.
   * @param {import("./types").Recording} replay
   * @param {TurnOptions} options
   */
  constructor(parent, replay, { turn = 0, onTurn }) {
    parent.append(fromMarkup(markup));
    const root = find("#player", HTMLElement, parent);
    this.root = root;
    this.slider = find("#scrub", HTMLInputElement, root);
    this.turnField = find("#turn", HTMLInputElement, root);
    this.playButton = find("#play", HTMLButtonElement, root);
    this.speed = find("#speed", HTMLSelectElement, root);
    this.heat = find("#heat", HTMLInputElement, root);
    this.route = find("#route", HTMLInputElement, root);
    this.shapes = makeShapes();
    const blank = find("#panel", HTMLTemplateElement, root);
    this.panels = replay.sides.map((side) => new Panel(replay, side, blank, (to) => this.jump(to)));
    /** @type {import("chart.js").Chart<"scatter"> | undefined} */
    this.chart = undefined;
    this.turn = 0;
    this.lastTurn = Math.max(...replay.sides.map((side) => side.lastTurn));
    /** The pending animation frame; 0 while paused. */
    this.tick = 0;
    this.listening = new AbortController();
    this.resizes = new ResizeObserver(() => this.draw());

    find("#panels", HTMLElement, root).append(...this.panels.map((panel) => panel.element));
    root.classList.toggle("pair", this.panels.length > 1);
    this.slider.max = this.turnField.max = String(this.lastTurn);
    find("#last-turn", HTMLElement, root).textContent = `of ${grouped(this.lastTurn)}`;
    this.restyle();
    this.show(turn || 0);
    this.onTurn = onTurn;
    this.listen();
    this.takeKeyboard();
  }

  destroy() {
    this.onTurn = undefined;
    cancelAnimationFrame(this.tick);
    this.listening.abort();
    this.resizes.disconnect();
    destroyCharts(this.root);
    this.root.remove();
  }

  listen() {
    /** @type {Record<string, (stride: number) => void>} */
    const actions = {
      " ": () => (this.tick ? this.pause() : this.play()),
      arrowleft: (stride) => this.jump(this.turn - stride),
      arrowright: (stride) => this.jump(this.turn + stride),
      home: () => this.jump(0),
      end: () => this.jump(this.lastTurn),
      p: () => this.jump(this.destinationTurns().findLast((turn) => turn < this.turn) ?? 0),
      n: () => this.jump(this.destinationTurns().find((turn) => turn > this.turn) ?? this.lastTurn),
      f: () => this.jumpToSighting(),
      h: () => this.heat.click(),
      r: () => this.route.click(),
      "-": () => this.changeSpeed(-1),
      "+": () => this.changeSpeed(1),
      "=": () => this.changeSpeed(1),
    };
    for (const button of this.root.querySelectorAll("button")) {
      const { press } = button.dataset;
      if (press) button.addEventListener("click", () => actions[press](1));
    }
    const { signal } = this.listening;
    /** @param {KeyboardEvent} event */
    const onKey = (event) => {
      const action = actions[event.key.toLowerCase()];
      if (!action || this.belongsToBrowser(event)) return;
      event.preventDefault();
      if (event.target === this.turnField) this.takeKeyboard();
      action(event.shiftKey ? LONG_STEP : 1);
    };
    document.addEventListener("keydown", onKey, { signal });
    // A clicked control gives the keyboard back, or Space would press it again.
    this.root.addEventListener("click", ({ detail, target }) => {
      if (detail > 0 && target !== this.turnField && target !== this.speed) this.takeKeyboard();
    });
    this.slider.addEventListener("input", () => this.jump(this.slider.valueAsNumber));
    this.listenToTurnField();
    for (const box of [this.heat, this.route]) box.addEventListener("change", () => this.draw());
    this.resizes.observe(find("#panels", HTMLElement, this.root));
    onSchemeChange(() => this.restyle(), signal);
  }

  listenToTurnField() {
    const field = this.turnField;
    // Playback would write over what is being typed.
    field.addEventListener("focus", () => {
      this.pause();
      field.select();
    });
    field.addEventListener("change", () =>
      this.jump(field.value ? field.valueAsNumber : this.turn),
    );
    field.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" && event.key !== "Escape") return;
      // Escape would also close a dialog.
      event.preventDefault();
      if (event.key === "Escape") field.value = String(this.turn);
      this.takeKeyboard();
    });
  }

  takeKeyboard() {
    this.root.focus({ preventScroll: true });
  }

  /** @param {KeyboardEvent} event */
  belongsToBrowser(event) {
    const { key, target, ctrlKey, metaKey, altKey } = event;
    if (target === this.turnField) return ctrlKey || metaKey || altKey || CARET_KEYS.includes(key);
    const isControl =
      target instanceof Element && target.matches("button, summary, [type=checkbox]");
    return isTyping(event) || (key === " " && isControl);
  }

  restyle() {
    this.shapes = makeShapes();
    for (const key of find("#legend", HTMLElement, this.root).querySelectorAll("canvas")) {
      paintKey(key, this.shapes);
    }
    const datasets = this.panels.map(({ timeline }, place) => ({
      ...line(
        "AB"[place],
        timeline.hiddenByTurn(),
        place ? "b" : "a",
        place < this.panels.length - 1,
      ),
      stepped: true,
    }));
    this.chart = drawChart(find("#hidden-chart", HTMLCanvasElement, this.root), {
      type: "scatter",
      data: { datasets },
      options: {
        events: ["click"],
        onClick: ({ x }, _, chart) => this.jump(chart.scales.x.getValueForPixel(x ?? 0) ?? 0),
        scales: {
          x: {
            ...axis("turn"),
            min: 0,
            max: this.lastTurn,
            ticks: { maxRotation: 0, precision: 0, includeBounds: false },
          },
          y: { ...axis("hidden cells"), min: 0 },
        },
        plugins: { legend: { display: datasets.length > 1 }, tooltip: { enabled: false } },
      },
      plugins: [{ id: "cursor", afterRender: (chart) => this.moveCursor(chart) }],
    });
    this.draw();
  }

  /**
   * The cursor lies over the chart, so that a new turn does not redraw it.
   * @param {Pick<import("chart.js").Chart, "chartArea" | "scales">} chart
   */
  moveCursor({ chartArea, scales }) {
    Object.assign(find("#cursor", HTMLElement, this.root).style, {
      left: `${scales.x.getPixelForValue(this.turn)}px`,
      top: `${chartArea.top}px`,
      height: `${chartArea.height}px`,
    });
  }

  draw() {
    for (const panel of this.panels) panel.frame = panel.timeline.frame(this.turn);
    // One scale for both boards, so that their heat can be compared.
    const most = Math.max(...this.panels.map((panel) => Math.max(...panel.frame.visits)));
    const layers = { route: this.route.checked, hottest: this.heat.checked ? most : 0 };
    for (const panel of this.panels) panel.draw(this.shapes, layers);
    find("#hottest", HTMLElement, this.root).textContent = `Visits, up to ${grouped(most)}`;
    if (this.chart) this.moveCursor(this.chart);
  }

  /** @param {number} turn */
  show(turn) {
    this.turn = Math.max(0, Math.min(Math.round(turn), this.lastTurn));
    this.slider.value = this.turnField.value = String(this.turn);
    this.draw();
  }

  /** @param {number} turn */
  jump(turn) {
    this.show(turn);
    this.pause();
  }

  /** Goes to the next sight of the flower, and from the last one round to the first. */
  jumpToSighting() {
    const turns = this.panels.flatMap(({ timeline }) => timeline.side.sighting?.turn ?? []);
    turns.sort((early, late) => early - late);
    if (turns.length) this.jump(turns.find((turn) => turn > this.turn) ?? turns[0]);
  }

  destinationTurns() {
    const turns = this.panels.flatMap(({ timeline }) => timeline.destinationTurns());
    return turns.sort((early, late) => early - late);
  }

  /** @param {number} change */
  changeSpeed(change) {
    const { selectedIndex, length } = this.speed;
    this.speed.selectedIndex = Math.max(0, Math.min(selectedIndex + change, length - 1));
  }

  play() {
    let exactTurn = this.turn < this.lastTurn ? this.turn : 0;
    let before = performance.now();
    const advance = () => {
      const now = performance.now();
      exactTurn += ((now - before) / 1000) * Number(this.speed.value);
      before = now;
      if (Math.floor(exactTurn) !== this.turn) this.show(Math.floor(exactTurn));
      if (this.turn < this.lastTurn) this.tick = requestAnimationFrame(advance);
      else this.pause();
    };
    this.tick = requestAnimationFrame(advance);
    this.playButton.textContent = "Pause";
  }

  pause() {
    cancelAnimationFrame(this.tick);
    this.tick = 0;
    this.playButton.textContent = "Play";
    this.onTurn?.(this.turn);
  }
}
