// The three stages of attention, a row for each source word: its score, its share, and its note in the blend.

import { clamp, html, show, svg } from "./dom.js";
import { bar, box, circle, colour, fitted, label, line, picture, widest } from "./drawing.js";
import { decimal, percent, sum } from "./numbers.js";

/** @typedef {{name: string, added: boolean, score: number, share: number, note: number[]}} Row */
/** @typedef {{rows: Row[], blend: number[], low: number, high: number}} Stages */

const TOP = 52;
const ROW = 32;
const KNOB = 9;

/** @param {Row[]} rows @param {number} width */
function layOut(rows, width) {
  const narrow = width < 580;
  const gap = narrow ? 8 : 24;
  const words = Math.min(
    narrow ? 54 : 130,
    2 +
      widest(
        rows.map(({ name }) => name),
        narrow ? 13 : 16,
      ),
  );
  const free = width - words - 3 * gap;
  const [score, share, note] = (narrow ? [0.49, 0.27, 0.24] : [0.36, 0.28, 0.36]).map((part) => part * free);
  const number = narrow ? 32 : 44;
  return {
    narrow,
    words,
    score: { x: words + gap, width: score, track: score - number },
    share: { x: words + score + 2 * gap, width: share, track: share - number },
    note: { x: width - note, width: note, cells: Math.floor(note / (narrow ? 7 : 10)) },
  };
}

/** @typedef {ReturnType<typeof layOut>} Layout */

/** @param {Layout} layout @param {number} dimensions */
function headings({ narrow, score, share, note }, dimensions) {
  const shown = note.cells < dimensions ? `${note.cells} of ${dimensions} numbers` : `${dimensions} numbers`;
  /** @type {[number, string, string][]} */
  const columns = [
    [score.x, "1. Scores", narrow ? "drag one" : "how well it fits: drag one"],
    [share.x, "2. Shares", narrow ? "softmax" : "softmax of the scores"],
    [note.x, "3. Blend", narrow ? "of notes" : `notes: ${shown}`],
  ];
  return columns.flatMap(([x, title, hint]) => [
    label(title, x, 12, { class: "strong", "font-size": narrow ? 12 : 15 }),
    label(hint, x, 32, { class: "muted", "font-size": 12 }),
  ]);
}

/** @param {number[]} vector @param {Layout["note"]} column @param {number} y @param {number} largest */
function strip(vector, { x, width, cells }, y, largest) {
  const shown = vector.slice(0, cells);
  const cell = width / shown.length;
  return shown.map((value, i) =>
    box(x + i * cell, y - 10, cell - 1, 20, { rx: 2, fill: colour("signed", 0.5 + value / largest / 2) }),
  );
}

/** @param {Row} row @param {number} y @param {Layout} layout @param {Stages} stages @param {number} largest */
function drawRow(row, y, { narrow, words, score, share, note }, { low, high }, largest) {
  const size = narrow ? 13 : 16;
  const [start, end] = [score.x + KNOB, score.x + score.track - KNOB];
  const knob = start + (end - start) * clamp((row.score - low) / (high - low), 0, 1);
  const number = { "font-size": narrow ? 12 : 14 };
  return svg(
    "g",
    { class: "row" },
    label(fitted(row.name, size, words), words, y, {
      class: row.added ? "end added" : "end",
      "font-size": size,
    }),
    line([start, y], [end, y], { class: "rail" }),
    line([start, y], [knob, y], { class: "rail filled" }),
    circle([knob, y], KNOB - 1, { class: "knob" }),
    label(decimal(row.score), score.x + score.width, y, { class: "end muted score", ...number }),
    bar(share.x, y, share.track, row.share),
    label(percent(row.share), share.x + share.width, y, { class: "end share", ...number }),
    svg("g", { opacity: 0.14 + 0.86 * row.share ** 0.6 }, strip(row.note, note, y, largest)),
  );
}

/** @param {Stages} stages @param {Layout} layout @param {number} width */
function drawStages(stages, layout, width) {
  const { rows, blend } = stages;
  const { share, note, narrow } = layout;
  const sizes = rows.flatMap((row) => row.note.slice(0, note.cells).map(Math.abs)).sort((a, b) => a - b);
  const largest = sizes[Math.floor(sizes.length * 0.95)] || 1;
  const bottom = TOP + rows.length * ROW + 4;
  const total = percent(sum(rows.map((row) => row.share)));
  return picture(
    width,
    bottom + 38,
    "Scores, shares and blend",
    headings(layout, blend.length),
    rows.map((row, i) => drawRow(row, TOP + (i + 0.5) * ROW, layout, stages, largest)),
    line([0, bottom], [width, bottom], { class: "rule" }),
    label(narrow ? "The blend" : "The blend, which the model reads", 0, bottom + 22, { class: "strong" }),
    label(total, share.x + share.width, bottom + 22, { class: "end strong", "font-size": narrow ? 12 : 14 }),
    svg("g", { class: "blend" }, strip(blend, note, bottom + 22, largest)),
  );
}

/** The picture, under real sliders that are invisible and outlive each redraw, so that a drag goes on. */
export class StagesPicture {
  #picture = html("div");
  #sliders = html("div");
  #onSlide;
  element = html("div", { class: "sliders" }, this.#picture, this.#sliders);

  /** @param {(row: number, score: number) => void} onSlide */
  constructor(onSlide) {
    this.#onSlide = onSlide;
  }

  /** @param {Stages} stages @param {number} width */
  draw(stages, width) {
    const layout = layOut(stages.rows, width);
    show(this.#picture, drawStages(stages, layout, width));
    if (this.#sliders.children.length !== stages.rows.length) {
      show(
        this.#sliders,
        stages.rows.map((_, i) => this.#slider(i)),
      );
    }
    this.#sliders.querySelectorAll("input").forEach((slider, i) => {
      const { name, score, share } = stages.rows[i];
      Object.assign(slider, { min: stages.low, max: stages.high, step: (stages.high - stages.low) / 100 });
      slider.valueAsNumber = score;
      slider.ariaLabel = `Score of ${name}`;
      slider.ariaValueText = `${decimal(score)}, a share of ${percent(share)}`;
      const place = { left: layout.score.x, top: TOP + i * ROW, width: layout.score.track, height: ROW };
      for (const [name, pixels] of Object.entries(place)) slider.style.setProperty(name, `${pixels}px`);
    });
  }

  /** @param {number} row */
  #slider(row) {
    const slider = html("input", { type: "range", oninput: () => this.#onSlide(row, slider.valueAsNumber) });
    return slider;
  }
}
