// A labelled heat map of weights. A row may be shorter than the others, as in a decoder's self-attention.

import { arrows, clamp, html, svg } from "./dom.js";
import { box, colour, contextOf, fitted, label, picture, shade, textWidth, widest } from "./drawing.js";
import { percent, range } from "./numbers.js";

const MOST_SHAPES = 2500; // Past this many cells, one image is drawn instead.
const SMALLEST_CELL = 11; // A smaller one has no room for a label.
const LONGEST_LABEL = 104;
const TALLEST = 440;
const LEGEND_HEIGHT = 34;
const LEGEND_WIDTH = 170;
const MARGIN = 4;

/** One pixel for each cell. @param {number[][]} matrix @param {number} columns @param {import("./dom.js").Attributes} place */
export function heatImage(matrix, columns, place) {
  const canvas = html("canvas", { width: columns, height: matrix.length });
  const pixels = new ImageData(columns, matrix.length);
  const shades = range(101).map((step) => [...shade("heat", step / 100), 255]);
  matrix.forEach((row, y) => {
    row.forEach((weight, x) => {
      pixels.data.set(shades[Math.round(clamp(weight, 0, 1) * 100)], 4 * (y * columns + x));
    });
  });
  contextOf(canvas).putImageData(pixels, 0, 0);
  return svg("image", { href: canvas.toDataURL(), preserveAspectRatio: "none", ...place });
}

/** @param {number[][]} matrix @param {number} columns @param {number} cell */
function cells(matrix, columns, cell) {
  if (matrix.length * columns > MOST_SHAPES) {
    return [heatImage(matrix, columns, { width: columns * cell, height: matrix.length * cell })];
  }
  const gap = cell > 20 ? 2 : 1;
  return matrix.flatMap((row, y) =>
    row.flatMap((weight, x) => {
      const look = { class: "cell", fill: colour("heat", weight), rx: cell / 9 };
      const square = box(x * cell + gap / 2, y * cell + gap / 2, cell - gap, cell - gap, look);
      if (cell < 28 || weight < 0.1) return [square];
      const [, green] = shade("heat", weight); // Most of a colour's lightness.
      const ink = { class: green > 112 ? "middle on-pale" : "middle on-deep", "font-size": 12 };
      return [square, label(String(Math.round(weight * 100)), (x + 0.5) * cell, (y + 0.5) * cell, ink)];
    }),
  );
}

/** @param {number} y */
function legend(y) {
  const small = { class: "muted", "font-size": 12 };
  const swatches = range(20).map((i) => box(26 + i * 5, y - 4, 5.5, 8, { fill: colour("heat", i / 19) }));
  return [label("0%", 0, y, small), ...swatches, label("100%", 132, y, small)];
}

/** @param {string[]} rows @param {number} size */
const rowLabelRoom = (rows, size) => Math.min(LONGEST_LABEL, widest(rows, size)) + 10;

/** The width below which the map has to scroll. @param {string[]} rows @param {string[]} columns */
export function leastWidth(rows, columns) {
  return rowLabelRoom(rows, SMALLEST_CELL - 1) + columns.length * SMALLEST_CELL + MARGIN;
}

/** @param {string[]} rows @param {string[]} columns @param {number} cell */
function layOutWith(rows, columns, cell) {
  const size = Math.min(14, cell - 1);
  const slant = cell < 20 ? 90 : 55;
  const [cos, sin] = [Math.cos, Math.sin].map((part) => part((slant * Math.PI) / 180));
  const lengths = columns.map((text) => Math.min(LONGEST_LABEL, textWidth(text, size)));
  const reach = Math.max(
    columns.length * cell,
    ...lengths.map((length, x) => (x + 0.7) * cell + length * cos),
  );
  const [left, top] = [rowLabelRoom(rows, size), Math.max(...lengths) * sin + 16];
  return { cell, size, slant, top, left, whole: Math.ceil(left + Math.max(reach + MARGIN, LEGEND_WIDTH)) };
}

/** With the largest cells that fit. @param {string[]} rows @param {string[]} columns @param {number} width */
function layOut(rows, columns, width) {
  let cell = Math.floor(Math.min(clamp(TALLEST / rows.length, 14, 42), width / columns.length));
  for (; cell > SMALLEST_CELL; cell--) {
    const layout = layOutWith(rows, columns, cell);
    if (layout.whole <= width) return layout;
  }
  return layOutWith(rows, columns, SMALLEST_CELL);
}

/** A window on a map that is too wide. The style sheet holds the labels at its edges.
 * @param {SVGSVGElement} map @param {number} left @param {number} top */
function scroller(map, left, top) {
  const frame = html("div", { class: "scroller", tabindex: -1 }, map);
  frame.style.scrollPadding = `${top}px 0 0 ${left}px`;
  frame.addEventListener("scroll", () => {
    frame.style.setProperty("--across", `${frame.scrollLeft}px`);
    frame.style.setProperty("--down", `${frame.scrollTop}px`);
  });
  return html("div", {}, frame, html("p", { class: "hint" }, "Scroll the map to see the rest of it."));
}

/**
 * @param {{name: string, rows: string[], columns: string[], matrix: number[][], width: number,
 *   onPoint: (row: number, column: number, reading: string) => void}} options
 */
export function heatmap({ name, rows, columns, matrix, width, onPoint }) {
  const { cell, size, slant, top, left, whole } = layOut(rows, columns, width);
  const [across, down] = [columns.length * cell, rows.length * cell];
  const rowLabels = rows.map((text, y) =>
    label(fitted(text, size, LONGEST_LABEL), -8, (y + 0.5) * cell, { class: "end", "font-size": size }),
  );
  const columnLabels = columns.map((text, x) => {
    const transform = `translate(${(x + 0.5) * cell} -9) rotate(${-slant})`;
    return label(fitted(text, size, LONGEST_LABEL), 0, 0, { transform, "font-size": size });
  });
  const marks = svg("g");
  const transform = `translate(${left} ${top})`;
  const map = svg(
    "g",
    { transform },
    cells(matrix, columns.length, cell),
    marks,
    legend(down + 22),
    svg("g", { class: "row-labels" }, box(-left - 1, 0, left, down, { class: "backing" }), rowLabels),
    svg("g", { class: "column-labels" }, box(0, -top - 1, whole, top, { class: "backing" }), columnLabels),
    box(-left - 1, -top - 1, left, top, { class: "backing corner" }),
  );
  const element = picture(whole, top + down + LEGEND_HEIGHT, name, map);
  let at = [0, 0];

  /** Outlines a row, a column or, given both, their cell. -1 stands for none. @param {number} row @param {number} column */
  function mark(row, column) {
    for (const [y, text] of rowLabels.entries()) text.classList.toggle("strong", y === row);
    for (const [x, text] of columnLabels.entries()) text.classList.toggle("strong", x === column);
    const [x, wide] = column < 0 ? [0, across] : [column * cell, cell];
    const [y, high] = row < 0 ? [0, down] : [row * cell, cell];
    marks.replaceChildren(box(x, y, wide, high, { class: "outline", rx: cell / 8 }));
  }

  /** @param {number} row @param {number} column */
  function point(row, column) {
    if (matrix[row]?.[column] === undefined) return;
    at = [row, column];
    onPoint(row, column, `“${rows[row]}” gives ${percent(matrix[row][column])} to “${columns[column]}”.`);
    mark(row, column);
  }

  /** @param {PointerEvent} event */
  function pointAt({ clientX, clientY, target }) {
    if (/** @type {Element} */ (target).closest(".row-labels, .column-labels, .corner")) return;
    const { x, y } = element.getBoundingClientRect();
    point(Math.floor((clientY - y - top) / cell), Math.floor((clientX - x - left) / cell));
  }

  /** The map may be wider or taller than the screen. @param {number} right @param {number} down */
  function walk(right, down) {
    point(at[0] + down, at[1] + right);
    marks.firstElementChild?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  element.tabIndex = 0;
  element.dataset.key = "heatmap";
  element.addEventListener("pointermove", pointAt);
  element.addEventListener("pointerdown", pointAt);
  element.addEventListener("keydown", arrows(walk));
  element.addEventListener("keyup", ({ key }) => key === "Tab" && walk(0, 0));
  return { element: whole > width ? scroller(element, left, top) : element, mark };
}
