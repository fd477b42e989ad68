// Looks up any turn of a recorded game. It knows none of the rules.

const STEP_DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";

/**
 * @param {import("./types").Path} path
 * @param {number} n
 */
function unpack({ start, length, steps }, n) {
  const offsets = [-n, n, -1, 1];
  const cells = new Uint16Array(length + 1);
  cells[0] = start;
  for (let step = 0; step < length; step++) {
    const digit = STEP_DIGITS.indexOf(steps[Math.floor(step / 3)]);
    cells[step + 1] = cells[step] + offsets[(digit >> (2 * (step % 3))) & 3];
  }
  return cells;
}

/**
 * @typedef {object} Frame
 * @property {number} turn
 * @property {number} position
 * @property {Uint16Array} route From the adventurer to the destination; empty at the start.
 * @property {number} queueTaken
 * @property {boolean[]} revealed By cell.
 * @property {boolean[]} planted By cell.
 * @property {Uint32Array} visits By cell.
 * @property {number | null} fault The cell to mark, from the turn of a fault on.
 */

export class Timeline {
  /**
   * @param {import("./types").Game} side
   * @param {number} n
   */
  constructor(side, n) {
    this.side = side;
    this.n = n;
    this.walk = unpack(side.walk, n);
  }

  /**
   * The game after `wanted`, or at its end if that came sooner.
   * @param {number} wanted
   * @returns {Frame}
   */
  frame(wanted) {
    const { lastTurn, plans, revealedOn, plantedOn, fault } = this.side;
    const turn = Math.min(wanted, lastTurn);
    const moves = Math.min(turn, this.walk.length - 1);
    const position = this.walk[moves];
    const plan = plans.findLast((each) => each.turn <= moves);
    const route = plan
      ? unpack(plan.route, this.n).slice(moves + 1 - plan.turn)
      : new Uint16Array();
    const visits = new Uint32Array(this.n * this.n);
    for (let move = 0; move <= moves; move++) visits[this.walk[move]]++;
    /** @param {number} since */
    const hasHappened = (since) => since >= 0 && since <= turn;
    const blamed = fault?.cell ? fault.cell[0] * this.n + fault.cell[1] : position;
    return {
      turn,
      position,
      route,
      queueTaken: plan?.queueTaken ?? 0,
      revealed: revealedOn.map(hasHappened),
      planted: plantedOn.map(hasHappened),
      visits,
      fault: fault && fault.turn <= turn ? blamed : null,
    };
  }

  /** The turns on which a new destination was taken off the queue. */
  destinationTurns() {
    const { plans } = this.side;
    const isNew = plans.filter((plan, place) => plan.queueTaken !== plans[place - 1]?.queueTaken);
    return isNew.map((plan) => plan.turn);
  }

  /** The number of hidden cells, at each turn on which it changed and at the end. */
  hiddenByTurn() {
    const { revealedOn, lastTurn } = this.side;
    const turns = revealedOn.filter((turn) => turn >= 0).sort((early, late) => early - late);
    const left = new Map(turns.map((turn, place) => [turn, revealedOn.length - place - 1]));
    left.set(lastTurn, revealedOn.length - turns.length);
    return Array.from(left, ([x, y]) => ({ x, y }));
  }
}
