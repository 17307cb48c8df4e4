// Every head as a small heat map, a row for each layer, with its entropy beneath; or in order of importance.

import { clamp, pressable, roving, svg } from "./dom.js";
import { box, label, line, picture } from "./drawing.js";
import { heatImage } from "./heatmap.js";
import { headName } from "./inspect.js";
import { decimal } from "./numbers.js";

/** @import { Head } from "./inspect.js" */
/** @typedef {Head & {matrix: number[][], entropy: number, off: boolean, importance?: number}} Tile */

const TOP = 24;
const CAPTION = 22;

/** @param {Tile} tile @param {number} columns @param {number} side */
function face({ layer, head, matrix, entropy, off, importance }, columns, side) {
  const measure =
    importance === undefined
      ? `${decimal(entropy)}${side > 52 ? " bits" : ""}`
      : decimal(importance, side > 44 ? 3 : 2);
  const reading = off ? "off" : measure;
  return [
    heatImage(matrix, columns, { width: side, height: side, opacity: off ? 0.25 : 1 }),
    box(-1, -1, side + 2, side + 2, { class: "frame", rx: 3 }),
    off && line([4, side - 4], [side - 4, 4], { class: "strike" }),
    label(reading, side / 2, side + 10, { class: off ? "middle strong" : "middle muted", "font-size": 11 }),
    importance !== undefined &&
      label(`L${layer} H${head}`, side / 2, side + 23, { class: "middle place", "font-size": 10 }),
  ];
}

/** @param {{tiles: Tile[][], columns: number, open: Tile, width: number, onOpen: (head: Head) => void}} options */
export function headGrid({ tiles, columns, open, width, onOpen }) {
  const narrow = width < 480;
  const sorted = open.importance !== undefined;
  const [left, gap] = [sorted ? 2 : narrow ? 24 : 54, narrow ? 4 : 8];
  const [top, caption] = sorted ? [4, CAPTION + 14] : [TOP, CAPTION];
  const pitch = Math.floor(clamp((width - left) / tiles[0].length, 34, 130));
  const side = pitch - gap;
  const small = { "font-size": 12, class: "muted" };
  const flat = tiles.flat().sort((a, b) => (b.importance ?? 0) - (a.importance ?? 0));
  const shapes = flat.map((tile, index) => {
    const [row, column] = [Math.floor(index / tiles[0].length), index % tiles[0].length];
    const measure =
      tile.importance === undefined
        ? `entropy ${decimal(tile.entropy)} bits`
        : `importance ${decimal(tile.importance, 2)}`;
    const attributes = {
      class: tile === open ? "tile open" : "tile",
      transform: `translate(${left + column * pitch} ${top + row * (side + caption)})`,
      "aria-label": `${headName(tile)}, ${tile.off ? "off" : measure}`,
      "aria-pressed": tile === open,
      "data-key": headName(tile),
    };
    return svg("g", { ...attributes, ...pressable(() => onOpen(tile)) }, face(tile, columns, side));
  });
  roving(shapes, flat.indexOf(open), tiles[0].length);
  const layers = tiles.map((_, layer) =>
    label(`${narrow ? "L" : "layer "}${layer}`, 0, TOP + layer * (side + CAPTION) + side / 2, small),
  );
  const heads = tiles[0].map((_, head) =>
    label(`${side > 46 ? "head " : "H"}${head}`, left + head * pitch + side / 2, 9, {
      ...small,
      class: "muted middle",
    }),
  );
  return picture(
    left + pitch * tiles[0].length,
    top + tiles.length * (side + caption),
    "All heads",
    sorted ? [] : [...layers, ...heads],
    shapes,
  );
}
