// One answer in the player: its board, and the words round it.

import { paintBoard } from "./board.js";
import { find, grouped, make, makeButton } from "../dom.js";
import { Timeline } from "./timeline.js";

export class Panel {
  /**
   * @param {import("./types").Recording} replay
   * @param {import("./types").Game} side
   * @param {HTMLTemplateElement} blank
   * @param {(turn: number) => void} jump
   */
  constructor(replay, side, blank, jump) {
    this.replay = replay;
    this.timeline = new Timeline(side, replay.n);
    this.frame = this.timeline.frame(0);
    this.element = find("section", HTMLElement, document.importNode(blank.content, true));
    this.canvas = find("canvas", HTMLCanvasElement, this.element);
    this.status = find(".status", HTMLElement, this.element);
    find(".label", HTMLElement, this.element).textContent = side.label;
    find(".outcome", HTMLElement, this.element).textContent = side.outcome;

    /** @type {(kind: string, event: {turn: number, text: string}) => HTMLElement} */
    const notice = (kind, { turn, text }) => {
      const button = makeButton(`Go to turn ${grouped(turn)}`, () => jump(turn));
      return make("p", `notice ${kind}`, make("span", "", text), button);
    };
    const notices = find(".notices", HTMLElement, this.element);
    const { fault, sighting } = side;
    if (fault) notices.append(notice("fault bad", fault));
    if (sighting) notices.append(notice(`sighting ${sighting.bad ? "bad" : "good"}`, sighting));
    else notices.append(make("p", "notice sighting", "The flower was never seen."));

    this.canvas.addEventListener("pointermove", (event) => this.describeCell(event));
  }

  /**
   * @param {import("./board.js").Shapes} shapes
   * @param {{route: boolean, hottest: number}} layers
   */
  draw(shapes, layers) {
    const { turn, position, route, queueTaken, revealed } = this.frame;
    const { flower, flowerRank } = this.replay;
    paintBoard(this.canvas, this.replay, this.frame, shapes, layers);
    const destination = route.at(-1);
    const parts = [`Turn ${grouped(turn)}`, `at ${this.name(position)}`];
    if (destination === flower) parts.push("heading for the flower");
    else if (destination !== undefined) {
      parts.push(`heading for ${this.name(destination)}`);
      if (queueTaken <= flowerRank) parts.push(`queue entry ${grouped(queueTaken)}`);
    }
    parts.push(`${grouped(revealed.filter((isRevealed) => !isRevealed).length)} hidden`);
    this.status.replaceChildren(
      ...parts.flatMap((part) => [" · ", make("span", "", part)]).slice(1),
    );
  }

  /** @param {number} cell */
  name(cell) {
    return `(${Math.floor(cell / this.replay.n)}, ${cell % this.replay.n})`;
  }

  /** @param {PointerEvent} event */
  describeCell({ offsetX, offsetY }) {
    const { n } = this.replay;
    const [row, column] = [offsetY, offsetX].map((offset) =>
      Math.max(0, Math.min(n - 1, Math.floor((offset / this.canvas.clientWidth) * n))),
    );
    const cell = row * n + column;
    const { plantedOn, revealedOn } = this.timeline.side;
    const parts = [this.name(cell), `visits so far: ${this.frame.visits[cell]}`];
    if (plantedOn[cell] >= 0) parts.push(`planted on turn ${plantedOn[cell]}`);
    parts.push(revealedOn[cell] >= 0 ? `revealed on turn ${revealedOn[cell]}` : "never revealed");
    this.canvas.title = parts.join("\n");
  }
}
