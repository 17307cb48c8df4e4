// A translation as text. Markup is shown as it is written, never rendered.

import { directionOf } from "./direction.js";
import { html, show } from "./dom.js";
import { doubtsOf, marksOn } from "./doubts.js";
import { marked } from "./marks.js";

/** @import { Sentence, Span } from "../js/searchlight.js" */
/** @import { Mark } from "./marks.js" */
/** @typedef {{start: number, text: string, element: HTMLElement, marks: Mark[]}} Passage */

/** What stands between a sentence's words and is no space. @param {Sentence} sentence @returns {Span[]} */
function markupOf({ target, alignment }) {
  if (!alignment) return [];
  const [start, end] = target.span;
  const edges = [start, ...alignment.target_words.flatMap(({ span }) => span), end];
  /** @type {Span[]} */
  const gaps = alignment.target_words.map((_, i) => [edges[2 * i], edges[2 * i + 1]]);
  gaps.push([edges[edges.length - 2], end]);
  return gaps.filter(([from, to]) => target.text.slice(from - start, to - start).trim());
}

/** @param {Passage} passage @param {Mark[]} [more] */
function paint({ start, text, element, marks }, more = []) {
  show(element, marked(text, start, [...marks, ...more]));
}

export class Output {
  element = html("p", { class: "output" });
  /** One for each sentence. Those inside another, as in an attribute, share its passage. @type {Passage[]} */
  #passages = [];
  /** @type {Passage | undefined} */
  #current;
  #language = "";
  #isMarkup = false;
  #choose;

  /** @param {(sentence: number) => void} choose */
  constructor(choose) {
    this.#choose = choose;
  }

  /** @param {string} language @param {boolean} isMarkup */
  reset(language, isMarkup) {
    [this.#language, this.#isMarkup, this.#passages, this.#current] = [language, isMarkup, [], undefined];
    this.element.classList.toggle("markup", isMarkup);
    this.element.lang = language;
    this.element.dir = isMarkup ? "ltr" : directionOf("", language);
    this.element.replaceChildren();
  }

  /** @param {string} gap @param {Sentence} sentence @param {number} index */
  append(gap, sentence, index) {
    const { text, span } = sentence.target;
    const element = html("span", {
      class: sentence.warnings.length > 0 ? "sentence warned" : "sentence",
      dir: directionOf(text, this.#language),
      onclick: () => this.#choose(index),
    });
    this.#passages[index] = { start: span[0], text, element, marks: this.#marksOf(sentence) };
    paint(this.#passages[index]);
    this.element.append(gap, element);
  }

  /** Only the whole translation has what lies between the sentences. @param {string} whole @param {Sentence[]} sentences */
  complete(whole, sentences) {
    this.reset(this.#language, this.#isMarkup);
    const order = [...sentences.entries()].sort(([, a], [, b]) => a.target.span[0] - b.target.span[0]);
    let [last, end] = [-1, 0];
    for (const [index, sentence] of order) {
      const { span } = sentence.target;
      if (span[0] < end) {
        this.#passages[index] = this.#passages[last];
        continue;
      }
      this.append(whole.slice(end, span[0]), sentence, index);
      [last, end] = [index, span[1]];
    }
    this.element.append(whole.slice(end));
  }

  /** @param {Sentence} sentence @returns {Mark[]} */
  #marksOf(sentence) {
    const markup = this.#isMarkup ? markupOf(sentence) : [];
    return [
      ...markup.map((span) => ({ span, look: "syntax" })),
      ...(sentence.terms ?? []).map(({ target_span }) => ({
        span: target_span,
        look: "term",
        reason: "from the glossary",
      })),
      ...marksOn(doubtsOf(sentence), "target"),
    ];
  }

  /** Marks the sentence that is drawn, and some of its words. @param {number} index @param {Span[]} [lit] */
  point(index, lit = []) {
    if (this.#current) paint(this.#current);
    this.#current?.element.classList.remove("current");
    this.#current = this.#passages[index];
    if (!this.#current) return;
    this.#current.element.classList.add("current");
    paint(
      this.#current,
      lit.map((span) => ({ span, look: "pointed" })),
    );
  }
}
