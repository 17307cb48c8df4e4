// The searchlight: beams from the word being written to the source words, as bright as their shares.

import { svg } from "./dom.js";
import { label, picture } from "./drawing.js";
import { percent } from "./numbers.js";
import { flow, typeSize, wordButtons, wordShape } from "./wordflow.js";

/** @import { Pair } from "./languages.js" */
/** @import { Word } from "./words.js" */
/** @import { Place } from "./wordflow.js" */

/** @param {Place} from @param {Place} to @param {number} share */
function beam(from, to, share) {
  const [top, bottom] = [from.y + from.height / 2, to.y - to.height / 2 + 3];
  const corners = [
    from.x - 4,
    top,
    from.x + 4,
    top,
    to.x + to.width / 2,
    bottom,
    to.x - to.width / 2,
    bottom,
  ];
  return svg("polygon", { points: corners.join(" "), fill: "url(#beam)", opacity: share ** 0.7 });
}

function glow() {
  const stops = [
    svg("stop", { offset: 0, "stop-color": "#fff3cf", "stop-opacity": 0.95 }),
    svg("stop", { offset: 1, "stop-color": "#ffb638", "stop-opacity": 0.55 }),
  ];
  return svg("defs", {}, svg("linearGradient", { id: "beam", x2: 0, y2: 1 }, stops));
}

/** @param {Word} word @param {Place} place @param {number} share */
function sourceWord(word, place, share) {
  const shape = wordShape(place, {
    class: `word source${word.added ? " added" : ""}${share > 0.5 ? " bright" : ""}`,
  });
  shape.firstElementChild?.setAttribute("fill-opacity", String(share > 0.5 ? 0.5 + share / 2 : share * 0.8));
  const look = {
    class: share > 0.2 ? "middle accent" : "middle muted",
    "font-size": place.size > 18 ? 14 : 11,
  };
  return [shape, share >= 0.005 && label(percent(share), place.x, place.y + place.height / 2 + 11, look)];
}

/**
 * @param {{source: Word[], target: Word[], shares: number[], picked: number, width: number,
 *   pair: Pair, onPick: (word: Word) => void}} options
 */
export function beams({ source, target, shares, picked, width, pair, onPick }) {
  const size = typeSize([target, source], width, 30);
  const above = flow(target, { width, top: 4, size, language: pair.to });
  const top = above.bottom + Math.max(64, size * 3);
  const below = flow(source, { width, top, size, language: pair.from, leading: 22 });
  const buttons = wordButtons(target, above.places, picked, onPick);
  const light = shares.map((share, i) => beam(above.places[picked], below.places[i], share));
  const words = source.flatMap((word, i) => sourceWord(word, below.places[i], shares[i]));
  return picture(width, below.bottom, "Where the light falls", glow(), light, buttons, words);
}
