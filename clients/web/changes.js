// The words in which two versions of a text differ.

import { html } from "./dom.js";

const segmenter = new Intl.Segmenter(undefined, { granularity: "word" });

/** `lengths[i][j]`: how many parts `a` from i and `b` from j have in common, in order. @param {string[]} a @param {string[]} b */
function commonLengths(a, b) {
  const lengths = Array.from({ length: a.length + 1 }, () => new Uint16Array(b.length + 1));
  for (let i = a.length - 1; i >= 0; i--)
    for (let j = b.length - 1; j >= 0; j--)
      lengths[i][j] =
        a[i] === b[j] ? lengths[i + 1][j + 1] + 1 : Math.max(lengths[i + 1][j], lengths[i][j + 1]);
  return lengths;
}

/** Each word with the spaces after it. @param {string} text */
function partsOf(text) {
  /** @type {{word: string, space: string}[]} */
  const parts = [];
  for (const { segment } of segmenter.segment(text)) {
    const last = parts.at(-1);
    if (last && !segment.trim()) last.space += segment;
    else parts.push({ word: segment, space: "" });
  }
  return parts;
}

/** Both texts as children, with the lost words marked in the first and the new ones in the second.
 * @param {string} before @param {string} after */
export function withChanges(before, after) {
  const [old, fresh] = [partsOf(before), partsOf(after)];
  const [a, b] = [old, fresh].map((parts) => parts.map(({ word }) => word));
  const lengths = commonLengths(a, b);
  const kept = new Set();
  for (let i = 0, j = 0; i < a.length && j < b.length; ) {
    if (a[i] === b[j]) kept.add(old[i++]).add(fresh[j++]);
    else if (lengths[i + 1][j] >= lengths[i][j + 1]) i++;
    else j++;
  }
  /** @type {(parts: typeof old, tag: "del" | "mark") => (string | HTMLElement)[]} */
  const marked = (parts, tag) =>
    parts.flatMap((part) => [kept.has(part) ? part.word : html(tag, {}, part.word), part.space]);
  return [marked(old, "del"), marked(fresh, "mark")];
}
