// Paints one frame of the forest. Each thing has its own shape, so colour is never the only sign.

import { colour } from "../dom.js";

/** How strongly a tree shows while the adventurer has not seen it. */
const UNSEEN_OPACITY = 0.4;

/** @typedef {(pen: CanvasRenderingContext2D, x: number, y: number) => void} Shape Paints a cell. */

/** The shapes, in the present colour scheme. */
export function makeShapes() {
  /** @type {(tint: string, outline: string, lineWidth?: number) => Shape} Filled, if it has no width. */
  const figure = (tint, outline, lineWidth) => {
    const [style, path] = [colour(tint), new Path2D(outline)];
    return (pen, x, y) => {
      pen.translate(x, y);
      if (lineWidth) Object.assign(pen, { strokeStyle: style, lineWidth }).stroke(path);
      else Object.assign(pen, { fillStyle: style }).fill(path);
      pen.translate(-x, -y);
    };
  };
  /** @type {(tint: string, side: number) => Shape} Far quicker than a path, and most cells are one. */
  const square = (tint, side) => {
    const fillStyle = colour(tint);
    return (pen, x, y) => {
      pen.fillStyle = fillStyle;
      pen.fillRect(x - side / 2, y - side / 2, side, side);
    };
  };
  /** @type {(...layers: Shape[]) => Shape} */
  const stack =
    (...layers) =>
    (pen, x, y) =>
      layers.forEach((layer) => layer(pen, x, y));
  /** @type {(radius: number, x?: number, y?: number) => string} */
  const disc = (radius, x = 0, y = 0) =>
    `M${x - radius} ${y}a${radius} ${radius} 0 1 0 ${2 * radius} 0a${radius} ${radius} 0 1 0 ${-2 * radius} 0`;
  const diamond = "M0 -.6L.6 0L0 .6L-.6 0z";
  const cross = `M-.5 -.5l1 1m0 -1l-1 1${disc(1.1)}`;
  const petals = [0, 1, 2, 3, 4]
    .map((petal) => (petal * 2 * Math.PI) / 5)
    .map((angle) => disc(0.24, 0.33 * Math.sin(angle), -0.33 * Math.cos(angle)));
  return {
    revealed: square("revealed", 1),
    hidden: square("hidden", 1),
    heat: square("heat", 1),
    tree: figure("tree", "M0 -.48L.48 .44H-.48z"),
    treant: square("treant", 0.86),
    flower: stack(figure("flower", petals.join("")), figure("pollen", disc(0.17))),
    route: figure("route", "M-.5 0h1", 0.2),
    destination: stack(figure("revealed", diamond, 0.34), figure("route", diamond, 0.18)),
    adventurer: stack(figure("adventurer", disc(0.42)), figure("text", disc(0.42), 0.12)),
    fault: stack(figure("revealed", cross, 0.4), figure("bad", cross, 0.22)),
  };
}

/** @typedef {ReturnType<typeof makeShapes>} Shapes */

/**
 * Sizes a canvas to whole pixels for each cell, and scales its pen to cells.
 * @param {HTMLCanvasElement} canvas
 * @param {number} cells
 */
function penFor(canvas, cells) {
  const cellPixels = Math.max(1, Math.ceil((canvas.clientWidth * devicePixelRatio) / cells));
  if (canvas.height !== cellPixels * cells || canvas.width !== canvas.height) {
    canvas.width = canvas.height = cellPixels * cells;
  }
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  pen.setTransform(cellPixels, 0, 0, cellPixels, cellPixels / 2, cellPixels / 2);
  pen.globalAlpha = 1;
  pen.lineJoin = "round";
  return pen;
}

/**
 * Paints a key of the legend: the shapes that its `data-key` names, in order.
 * @param {HTMLCanvasElement} canvas
 * @param {Shapes} shapes
 */
export function paintKey(canvas, shapes) {
  const pen = penFor(canvas, 1);
  for (const name of (canvas.dataset.key ?? "").split(" ")) {
    if (name === "unseen") pen.globalAlpha = UNSEEN_OPACITY;
    else shapes[/** @type {keyof Shapes} */ (name)](pen, 0, 0);
    pen.scale(0.78, 0.78);
  }
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {import("./types").Recording} replay
 * @param {import("./timeline.js").Frame} frame
 * @param {Shapes} shapes
 * @param {{route: boolean, hottest: number}} layers `hottest` is 0 for no heat map.
 */
export function paintBoard(canvas, { n, trees, flower }, frame, shapes, layers) {
  const pen = penFor(canvas, n);
  /** @type {(cell: number, shape: Shape, opacity?: number) => void} */
  const put = (cell, shape, opacity = 1) => {
    pen.globalAlpha = opacity;
    shape(pen, cell % n, Math.floor(cell / n));
  };
  /** @param {number} cell */
  const strength = (cell) => (frame.revealed[cell] ? 1 : UNSEEN_OPACITY);

  pen.fillStyle = colour("revealed");
  pen.fillRect(-0.5, -0.5, n, n);
  // One kind at a time, since a change of colour costs more than a square.
  frame.revealed.forEach((isRevealed, cell) => isRevealed || put(cell, shapes.hidden));
  frame.planted.forEach((isPlanted, cell) => isPlanted && put(cell, shapes.treant, strength(cell)));
  trees.forEach((cell) => put(cell, shapes.tree, strength(cell)));
  if (layers.hottest) {
    frame.visits.forEach(
      (visits, cell) => visits && put(cell, shapes.heat, 0.1 + (0.9 * visits) / layers.hottest),
    );
  }
  if (layers.route) {
    pen.beginPath();
    frame.route.forEach((cell) => pen.lineTo(cell % n, Math.floor(cell / n)));
    Object.assign(pen, { strokeStyle: colour("route"), lineWidth: 0.2, globalAlpha: 1 }).stroke();
  }
  put(flower, shapes.flower);
  if (frame.route.length) put(frame.route[frame.route.length - 1], shapes.destination);
  put(frame.position, shapes.adventurer);
  if (frame.fault !== null) put(frame.fault, shapes.fault);
}
