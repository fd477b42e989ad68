// Cases and answers whose games can be worked out on paper.

/** A case file. The queue starts with `first`, and goes on row by row. */
export function caseFile(n, flower, trees, first) {
  const rows = Array.from({ length: n }, () => Array(n).fill("."));
  for (const [row, column] of trees) rows[row][column] = "T";
  const queue = new Set([...first, ...allCells(n)].map((cell) => cell.join(" ")));
  queue.delete(`0 ${n >> 1}`);
  return [`${n} ${flower.join(" ")}`, ...rows.map((row) => row.join("")), ...queue, ""].join("\n");
}

function allCells(n) {
  return Array.from({ length: n * n }, (_, cell) => [Math.floor(cell / n), cell % n]);
}

/**
 * Two winding arms from the entrance, with a queue that calls for the next cell of each in turn.
 * The flower is at the end of one.
 */
export function longGame() {
  const n = 40;
  const arm = (inner, outer) => {
    const cells = [];
    const step = Math.sign(outer - inner);
    const columns = Array.from({ length: Math.abs(outer - inner) + 1 }, (_, k) => inner + k * step);
    for (let row = 0; row < n; row += 2) {
      cells.push(...columns.map((column) => [row, column]), [row + 1, columns.at(-1)]);
      columns.reverse();
    }
    return cells;
  };
  const [left, right] = [arm(18, 1), arm(22, 39)];
  // Walked first, this shows the walls between the arms, so that none is tried as a short cut.
  const middle = Array.from({ length: n }, (_, row) => [n - 1 - row, 20]);
  const open = new Set([[0, 19], [0, 21], ...middle, ...left, ...right].map(String));
  const walls = allCells(n).filter((cell) => !open.has(String(cell)));
  const queue = [[n - 1, 21], ...left.flatMap((cell, place) => [cell, right[place]])];
  return {
    case: caseFile(n, right.at(-1), [], queue),
    answer: `${walls.length} ${walls.flat().join(" ")}\n-1\n`,
  };
}
