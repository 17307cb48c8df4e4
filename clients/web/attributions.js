// The pictures of the Why view: source words by method, and a word through the layers.

import { svg } from "./dom.js";
import { bar, box, fitted, label, line, picture, widest } from "./drawing.js";
import { decimal, percent } from "./numbers.js";
import { candidateName } from "./words.js";

/** @import { StepCaptures } from "../js/searchlight.js" */
/** @import { Word } from "./words.js" */
/** @typedef {{name: string, values: number[], signed?: boolean}} Column Shares, unless `signed`. */

const ROW = 24;
const TOP = 28;

/** From a line at zero, on a scale that fits the column. @param {Column} column @param {number} width */
function signedBars({ values }, width) {
  const [low, high] = [Math.min(0, ...values), Math.max(0.1, ...values)];
  const across = (/** @type {number} */ value) => (width * (value - low)) / (high - low);
  return values.map((value, row) => {
    const y = TOP + (row + 0.5) * ROW;
    const look = { class: value < 0 ? "cool" : "light", rx: 3 };
    return svg(
      "g",
      {},
      bar(0, y, width, 0),
      box(across(Math.min(value, 0)), y - 7, Math.abs(across(value) - across(0)), 14, look),
      line([across(0), y - 9], [across(0), y + 9], { class: "rule" }),
    );
  });
}

/** @param {Word[]} words @param {Column[]} columns @param {number} width */
export function sideBySide(words, columns, width) {
  const size = width < 480 ? 12 : 14;
  const left =
    Math.min(
      widest(
        words.map(({ text }) => text),
        size,
      ),
      width / 4,
    ) + 12;
  const pitch = (width - left) / columns.length;
  const length = pitch - size * 3.2;
  const names = words.map(({ text, added }, row) =>
    label(fitted(text, size, left - 12), left - 10, TOP + (row + 0.5) * ROW, {
      class: added ? "end added" : "end",
      "font-size": size,
    }),
  );
  const drawn = columns.map((column, index) => {
    const { name, values, signed } = column;
    const bars = signed
      ? signedBars(column, length)
      : values.map((share, row) => bar(0, TOP + (row + 0.5) * ROW, length, share));
    const readings = values.map((value, row) =>
      label(signed ? decimal(value) : percent(value), length + 4, TOP + (row + 0.5) * ROW, {
        class: "muted reading",
        "font-size": size - 2,
      }),
    );
    const place = { transform: `translate(${left + index * pitch} 0)`, "data-method": name };
    return svg("g", place, label(name, 0, 12, { class: "strong", "font-size": size }), bars, readings);
  });
  return picture(width, TOP + words.length * ROW, "Each source word's part, by method", names, drawn);
}

/** @param {number} share @param {number} width */
export function sourceShare(share, width) {
  return picture(
    width,
    42,
    "The source's share against that of the words written so far",
    box(0, 0, width, 16, { class: "cool", rx: 3 }),
    box(0, 0, width * share, 16, { class: "light", rx: 3 }),
    label(`source ${percent(share)}`, 0, 32),
    label(`words so far ${percent(1 - share)}`, width, 32, { class: "end" }),
  );
}

/** @param {StepCaptures["lens"]} lens @param {number} written @param {number} width */
export function throughLayers(lens, written, width) {
  const [guesses, bars] = [56, width * 0.58];
  const small = { class: "muted", "font-size": 12 };
  const rows = lens.map(({ token, id, written_logprob }, layer) => {
    const y = TOP + (layer + 0.5) * ROW;
    const chance = Math.exp(written_logprob);
    return svg(
      "g",
      {},
      label(`layer ${layer}`, 0, y, small),
      label(fitted(candidateName(token), 14, bars - guesses - 8), guesses, y, {
        class: id === written ? "guess accent" : "guess",
      }),
      bar(bars, y, width - bars - 38, chance),
      label(percent(chance), width, y, { class: "muted end reading", "font-size": 12 }),
    );
  });
  const titles = [label("its best guess", guesses, 12, small), label("what it wrote", bars, 12, small)];
  return picture(width, TOP + lens.length * ROW, "The word, layer by layer", titles, rows);
}
