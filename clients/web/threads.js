// A sentence over its translation, with a thread for each word link.

import { roving, svg } from "./dom.js";
import { box, label, picture } from "./drawing.js";
import { flow, typeSize, wordShape } from "./wordflow.js";

/** @import { Alignment, Link } from "../js/searchlight.js" */
/** @import { Pair } from "./languages.js" */
/** @import { Place } from "./wordflow.js" */
/** @typedef {"source" | "target"} SideName */

/** @param {Place} from @param {Place} to @param {number} weight */
function thread(from, to, weight) {
  const [top, bottom] = [from.y + from.height / 2 + 4, to.y - to.height / 2 - 4];
  const middle = (top + bottom) / 2;
  const d = `M${from.x} ${top}C${from.x} ${middle} ${to.x} ${middle} ${to.x} ${bottom}`;
  return svg("path", { d, class: "thread", "stroke-width": 1 + (weight * from.size) / 4.5 });
}

/** The picture for a model without attention: the whole sentence passes through one vector.
 * @param {string} sourceText @param {string} targetText @param {Pair} pair @param {number} width */
export function bottleneck(sourceText, targetText, { from, to }, width) {
  const [above, below] = [sourceText, targetText].map((whole) =>
    whole.split(/\s+/).map((text) => ({ text })),
  );
  const size = typeSize([above, below], width, 28);
  const source = flow(above, { width, top: 4, size, language: from });
  const target = flow(below, { width, top: source.bottom + 110, size, language: to });
  const [x, y, wide, neck] = [width / 2, source.bottom + 54, width * 0.42, 74];
  const funnels = [-1, 1].map((up) => {
    const d = `M${x - wide} ${y + up * 50}H${x + wide}L${x + neck} ${y + up * 16}H${x - neck}z`;
    return svg("path", { d, class: "funnel" });
  });
  const summary = [
    box(x - neck, y - 14, 2 * neck, 28, { class: "light", rx: 6 }),
    label("one fixed summary", x, y, { class: "middle strong on-pale" }),
  ];
  const words = [...source.places, ...target.places].map((place) => wordShape(place, { class: "word" }));
  return picture(
    width,
    target.bottom + 4,
    "The sentence passes through one fixed summary",
    funnels,
    summary,
    words,
  );
}

/**
 * @param {Alignment} alignment @param {Pair} pair @param {number} width
 * @param {(side: SideName, index: number) => void} onPoint
 */
export function threads({ source_words, target_words, links }, { from, to }, width, onPoint) {
  const size = typeSize([source_words, target_words], width, 28);
  const source = flow(source_words, { width, top: 4, size, language: from });
  const top = source.bottom + (source.wraps ? 44 : size * 6);
  const target = flow(target_words, { width, top, size, language: to });
  const paths = links.map((link) =>
    thread(source.places[link.source_index], target.places[link.target_index], link.weight),
  );

  /** @param {SideName} side @param {Place[]} places */
  function wordsOn(side, places) {
    const shapes = places.map((place, index) => {
      const point = () => onPoint(side, index);
      const listeners = { onpointerenter: point, onfocus: point, onclick: point };
      return wordShape(place, {
        class: `word ${side}`,
        role: "button",
        "data-key": `${side}${index}`,
        ...listeners,
      });
    });
    roving(shapes, 0);
    return shapes;
  }
  const words = { source: wordsOn("source", source.places), target: wordsOn("target", target.places) };

  /** Lights a word and its partners, and gives their links. @param {SideName} side @param {number} index */
  function light(side, index) {
    const other = side === "source" ? "target" : "source";
    const own = links.filter((/** @type {Link} */ link) => link[`${side}_index`] === index);
    for (const shape of [...words.source, ...words.target]) shape.classList.remove("picked", "lit");
    words[side][index].classList.add("picked");
    for (const link of own) words[other][link[`${other}_index`]].classList.add("lit");
    for (const [i, path] of paths.entries()) path.classList.toggle("lit", own.includes(links[i]));
    return own;
  }

  // Over several lines, all the threads at once would be a tangle.
  const bundle = svg("g", { class: source.wraps || target.wraps ? "tangled" : undefined }, paths);
  return {
    element: picture(width, target.bottom + 4, "Word links", bundle, words.source, words.target),
    light,
  };
}
