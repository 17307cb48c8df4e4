// Sentences set as centred lines of words inside a picture, so that threads and beams can join them.

import { svg } from "./dom.js";
import { box, fitted, label, textWidth } from "./drawing.js";
import { sum } from "./numbers.js";

/** @typedef {{text: string, x: number, y: number, width: number, height: number, size: number}} Place x and y are the centre. */

const RIGHT_TO_LEFT = /^\P{L}*[\p{sc=Arabic}\p{sc=Hebrew}]/u;
const GAP = 2;

/** @param {string} text @param {number} size */
const widthOf = (text, size) => Math.max(size, textWidth(text, size) + size * (size > 18 ? 0.7 : 0.4));

/** The largest type in which each sentence takes one line, else a size that wraps well.
 * @param {string[][]} sentences @param {number} width @param {number} largest */
export function typeSize(sentences, width, largest) {
  for (let size = largest; size >= 13; size--) {
    if (sentences.every((words) => sum(words.map((text) => widthOf(text, size) + GAP)) <= width)) return size;
  }
  return 16;
}

/** @param {string[]} words @param {{width: number, top: number, size: number, leading?: number}} frame */
export function flow(words, { width, top, size, leading = 3 }) {
  const height = Math.round(size * 1.65);
  /** @type {Place[][]} */
  const lines = [[]];
  let used = 0;
  for (const word of words) {
    const text = fitted(word, size, width - size);
    const own = widthOf(text, size);
    if (used > 0 && used + own > width) {
      lines.push([]);
      used = 0;
    }
    const y = top + (lines.length - 1) * (height + leading) + height / 2;
    lines[lines.length - 1].push({ text, x: used + own / 2, y, width: own, height, size });
    used += own + GAP;
  }
  const mirrored = RIGHT_TO_LEFT.test(words.join(""));
  for (const places of lines) {
    const indent = (width + GAP - sum(places.map((place) => place.width + GAP))) / 2;
    for (const place of places) place.x = mirrored ? width - indent - place.x : indent + place.x;
  }
  return { places: lines.flat(), wraps: lines.length > 1, bottom: top + lines.length * (height + leading) };
}

/** @param {Place} place @param {import("./dom.js").Attributes} attributes */
export function wordShape({ text, x, y, width, height, size }, attributes) {
  const plate = box(x - width / 2, y - height / 2, width, height, { rx: size / 3.5 });
  return svg("g", attributes, plate, label(text, x, y, { class: "middle", "font-size": size }));
}
