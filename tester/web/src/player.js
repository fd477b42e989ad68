// The replay's controls: one clock for one or two answers.

import { makeShapes, paintKey } from "./board.js";
import { axis, drawChart, line } from "./chart.js";
import { find, grouped, onSchemeChange } from "./dom.js";
import { Panel } from "./panel.js";

/** The turns in a step with Shift held. */
const LONG_STEP = 100;

export class Player {
  constructor() {
    this.root = find("#player", HTMLElement);
    this.slider = find("#scrub", HTMLInputElement);
    this.turnField = find("#turn", HTMLInputElement);
    this.playButton = find("#play", HTMLButtonElement);
    this.speed = find("#speed", HTMLSelectElement);
    this.heat = find("#heat", HTMLInputElement);
    this.route = find("#route", HTMLInputElement);
    this.shapes = makeShapes();
    /** @type {Panel[]} */
    this.panels = [];
    /** @type {import("chart.js").Chart<"scatter"> | undefined} */
    this.chart = undefined;
    this.turn = 0;
    this.lastTurn = 0;
    /** The pending animation frame; 0 while paused. */
    this.tick = 0;
    this.listen();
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
    document.addEventListener("keydown", (event) => {
      const action = actions[event.key.toLowerCase()];
      if (!action || !this.panels.length || this.belongsToBrowser(event)) return;
      event.preventDefault();
      action(event.shiftKey ? LONG_STEP : 1);
    });
    // A clicked control gives the keyboard back, or Space would press it again.
    this.root.addEventListener("click", ({ detail, target }) => {
      if (detail > 0 && target !== this.turnField && target !== this.speed) {
        this.root.focus({ preventScroll: true });
      }
    });
    this.slider.addEventListener("input", () => this.jump(this.slider.valueAsNumber));
    this.turnField.addEventListener("change", () => this.jump(this.turnField.valueAsNumber || 0));
    for (const box of [this.heat, this.route]) box.addEventListener("change", () => this.draw());
    new ResizeObserver(() => this.draw()).observe(find("#panels", HTMLElement));
    onSchemeChange(() => this.restyle());
  }

  /** @param {KeyboardEvent} event */
  belongsToBrowser({ key, target, ctrlKey, metaKey, altKey }) {
    const pressesControl =
      key === " " && target instanceof Element && target.matches("button, [type=checkbox]");
    return ctrlKey || metaKey || altKey || pressesControl || target === this.turnField;
  }

  /**
   * Shows a replay. The player must be on the screen, for its size to be known.
   * @param {import("./types").Recording} replay
   * @param {number} turn
   */
  load(replay, turn) {
    find("#case-title", HTMLElement).textContent = replay.title;
    find("#case-facts", HTMLElement).textContent = replay.facts;
    this.panels = replay.sides.map((side) => new Panel(replay, side, (to) => this.jump(to)));
    find("#panels", HTMLElement).replaceChildren(...this.panels.map((panel) => panel.element));
    this.root.classList.toggle("pair", this.panels.length > 1);
    this.lastTurn = Math.max(...replay.sides.map((side) => side.lastTurn));
    this.slider.max = this.turnField.max = String(this.lastTurn);
    find("#last-turn", HTMLElement).textContent = `of ${grouped(this.lastTurn)}`;
    this.restyle();
    this.jump(turn);
    this.root.focus({ preventScroll: true });
  }

  unload() {
    this.pause();
    this.panels = [];
  }

  restyle() {
    this.shapes = makeShapes();
    if (!this.panels.length) return;
    for (const key of find("#legend", HTMLElement).querySelectorAll("canvas")) {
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
    this.chart = drawChart(find("#hidden-chart", HTMLCanvasElement), {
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
    Object.assign(find("#cursor", HTMLElement).style, {
      left: `${scales.x.getPixelForValue(this.turn)}px`,
      top: `${chartArea.top}px`,
      height: `${chartArea.height}px`,
    });
  }

  draw() {
    if (!this.panels.length) return;
    for (const panel of this.panels) panel.frame = panel.timeline.frame(this.turn);
    // One scale for both boards, so that their heat can be compared.
    const most = Math.max(...this.panels.map((panel) => Math.max(...panel.frame.visits)));
    const layers = { route: this.route.checked, hottest: this.heat.checked ? most : 0 };
    for (const panel of this.panels) panel.draw(this.shapes, layers);
    find("#hottest", HTMLElement).textContent = `Visits, up to ${grouped(most)}`;
    this.slider.value = this.turnField.value = String(this.turn);
    if (this.chart) this.moveCursor(this.chart);
  }

  /** @param {number} turn */
  show(turn) {
    this.turn = Math.max(0, Math.min(Math.round(turn), this.lastTurn));
    this.draw();
  }

  /** @param {number} turn */
  jump(turn) {
    this.pause();
    this.show(turn);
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
  }
}
