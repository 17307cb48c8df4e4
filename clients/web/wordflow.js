// Sentences set as centred lines of words inside a picture, so that threads and beams can join them.

import { directionOf, leftToRight } from "./direction.js";
import { pressable, roving, svg } from "./dom.js";
import { box, fitted, label, textWidth } from "./drawing.js";
import { sum } from "./numbers.js";

/** @import { Word } from "./words.js" */
/** @typedef {{text: string, x: number, y: number, width: number, height: number, size: number}} Place x and y are the centre. */
/** @typedef {{text: string, added?: boolean}[]} Words */

const GAP = 2;

/** @param {string} text @param {number} size */
const widthOf = (text, size) => Math.max(size, textWidth(text, size) + size * (size > 18 ? 0.7 : 0.4));

/** The largest type in which each sentence takes one line, else a size that wraps well.
 * @param {Words[]} sentences @param {number} width @param {number} largest */
export function typeSize(sentences, width, largest) {
  for (let size = largest; size >= 13; size--) {
    if (sentences.every((words) => sum(words.map(({ text }) => widthOf(text, size) + GAP)) <= width))
      return size;
  }
  return 16;
}

/** @param {Words} words @param {{width: number, top: number, size: number, language: string, leading?: number}} frame */
export function flow(words, { width, top, size, language, leading = 3 }) {
  const height = Math.round(size * 1.65);
  /** @type {(Place & {added?: boolean})[][]} */
  const lines = [[]];
  let used = 0;
  for (const word of words) {
    const text = fitted(word.text, size, width - size);
    const own = widthOf(text, size);
    if (used > 0 && used + own > width) {
      lines.push([]);
      used = 0;
    }
    const y = top + (lines.length - 1) * (height + leading) + height / 2;
    lines[lines.length - 1].push({ text, added: word.added, x: 0, y, width: own, height, size });
    used += own + GAP;
  }
  const direction = directionOf(words.flatMap(({ text, added }) => (added ? [] : text)).join(" "), language);
  for (const places of lines) {
    let left = (width + GAP - sum(places.map((place) => place.width + GAP))) / 2;
    for (const index of leftToRight(places, direction)) {
      places[index].x = left + places[index].width / 2;
      left += places[index].width + GAP;
    }
  }
  return { places: lines.flat(), wraps: lines.length > 1, bottom: top + lines.length * (height + leading) };
}

/** @param {Place} place @param {import("./dom.js").Attributes} attributes */
export function wordShape({ text, x, y, width, height, size }, attributes) {
  const plate = box(x - width / 2, y - height / 2, width, height, { rx: size / 3.5 });
  return svg("g", attributes, plate, label(text, x, y, { class: "middle", "font-size": size }));
}

/** The written words, of which one is picked.
 * @param {Word[]} words @param {Place[]} places @param {number} picked @param {(word: Word) => void} onPick */
export function wordButtons(words, places, picked, onPick) {
  const buttons = words.map((word, i) => {
    const look = `word target${word.added ? " added" : ""}${i === picked ? " picked" : ""}${i > picked ? " later" : ""}`;
    const state = { "aria-label": word.name, "aria-pressed": i === picked, "data-key": `word${i}` };
    return wordShape(places[i], { class: look, ...state, ...pressable(() => onPick(word)) });
  });
  roving(buttons, picked);
  return buttons;
}
