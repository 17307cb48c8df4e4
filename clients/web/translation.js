// One model's translation: its text as it streams in, and one sentence's word links and heat map.

import { Calls, copy, daemon } from "./calls.js";
import { button, emptyNote, Figure, warningList } from "./controls.js";
import { html, show } from "./dom.js";
import { heatmap } from "./heatmap.js";
import { decimal } from "./numbers.js";
import { bottleneck, threads } from "./threads.js";

/** @import { Alignment, Link, Sentence, TextRequest } from "../js/searchlight.js" */

const NO_ATTENTION =
  "This model has no attention: it never looks back, so the longer the sentence, the more it forgets.";

/** A link worth opening on: the first sure one that crosses another. @param {Link[]} links */
function telling(links) {
  const sure = links.filter(({ weight }) => weight > 0.8);
  const crosses = (/** @type {Link} */ a) =>
    sure.some((b) => a.source_index < b.source_index && a.target_index > b.target_index);
  return sure.find(crosses) ?? links[0];
}

export class TranslationPanel {
  /** @type {Sentence[]} */
  #sentences = [];
  #shown = 0;
  #calls;
  #choose;
  #name = html("h2");
  #text = html("p", { class: "output", dir: "auto" });
  #stepper = html("span", { class: "stepper" });
  #links = new Figure("links", "Which word became which");
  #map = new Figure("alignment", "Alignment matrix");

  /** @param {AbortSignal} closed @param {(sentence: number) => void} choose */
  constructor(closed, choose) {
    this.#calls = new Calls(closed);
    this.#choose = choose;
    const copyText = button("Copy", () => copy(this.#text.textContent ?? "", "Translation"), {
      class: "quiet",
    });
    const top = html("div", { class: "card-top" }, this.#name, this.#stepper, copyText);
    const output = html("div", { class: "card" }, top, this.#text);
    this.element = html("section", { class: "translation" }, output, this.#links.element, this.#map.element);
    this.#map.caption.ariaLive = "polite";
  }

  hide() {
    this.#calls.cancel();
    this.element.hidden = true;
  }

  /** @param {TextRequest} request @param {number} delayMs */
  load(request, delayMs) {
    this.element.hidden = false;
    this.#calls.replace(async (signal) => {
      this.#name.textContent = request.model ?? "";
      this.#sentences = [];
      this.#text.replaceChildren();
      try {
        for await (const message of daemon.stream("translate", request, { signal })) {
          if (message.event === "sentence") this.#append(message.data, request.text);
        }
      } finally {
        if (!signal.aborted && this.#shown >= this.#sentences.length) this.draw();
      }
    }, delayMs);
  }

  /** @param {number} index */
  showSentence(index) {
    this.#shown = index;
    this.draw();
  }

  /** @param {Sentence} sentence @param {string} source */
  #append(sentence, source) {
    const previous = this.#sentences.at(-1);
    const index = this.#sentences.push(sentence) - 1;
    const spaced = previous && sentence.target.span[0] > previous.target.span[1];
    const gap = spaced ? source.slice(previous.source.span[1], sentence.source.span[0]) || " " : "";
    const look = sentence.warnings.length > 0 ? "warned" : undefined;
    this.#text.append(
      gap,
      html("span", { class: look, onclick: () => this.#choose(index) }, sentence.target.text),
    );
    if (index === this.#shown) this.draw();
    else this.#drawStepper();
  }

  get #index() {
    return Math.min(this.#shown, this.#sentences.length - 1);
  }

  #drawStepper() {
    const [index, count] = [this.#index, this.#sentences.length];
    /** @type {(sign: string, name: string, to: number) => HTMLElement} */
    const step = (sign, name, to) =>
      button(sign, () => this.#choose((to + count) % count), { class: "quiet", "aria-label": name });
    const position = `Sentence ${index + 1} of ${count}`;
    show(
      this.#stepper,
      count > 1 && [
        step("‹", "Previous sentence", index - 1),
        position,
        step("›", "Next sentence", index + 1),
      ],
    );
  }

  draw() {
    if (this.element.hidden) return;
    const sentence = this.#sentences[this.#index];
    const alignment = sentence?.alignment;
    this.#drawStepper();
    this.#text.querySelector(".current")?.classList.remove("current");
    this.#text.children[this.#index]?.classList.add("current");
    const drawable = alignment?.source_words.length && alignment.target_words.length;
    this.#map.element.hidden = !drawable;
    if (drawable) this.#drawAlignment(alignment);
    else if (!sentence) this.#links.show(emptyNote("Type a sentence to see its translation."));
    else if (alignment || sentence.finish === "copied") this.#links.show(emptyNote("No words to align."));
    else
      this.#links.show(
        bottleneck(sentence.source.text, sentence.target.text, this.#links.width),
        NO_ATTENTION,
      );
    show(this.#links.caption, ...this.#links.caption.childNodes, warningList(sentence?.warnings ?? []));
  }

  /** @param {Alignment} alignment */
  #drawAlignment(alignment) {
    const reading = html("span", { "aria-live": "polite" });
    /** @type {(side: "source" | "target", index: number) => void} */
    const point = (side, index) => {
      const partners = pair
        .light(side, index)
        .map((link) => `${link.source} → ${link.target} (link weight ${decimal(link.weight, 2)})`);
      reading.textContent = partners.join(" · ") || "This word has no partner.";
      map.mark(side === "target" ? index : -1, side === "source" ? index : -1);
    };
    const pair = threads(alignment, this.#links.width, point);
    const map = heatmap({
      name: "Alignment matrix",
      rows: alignment.target_words.map(({ text }) => text),
      columns: alignment.source_words.map(({ text }) => text),
      matrix: alignment.word_matrix ?? [],
      width: this.#map.width,
      onPoint: (row, _, cell) => {
        point("target", row);
        show(this.#map.caption, cell);
      },
    });
    this.#links.show(pair.element, reading);
    this.#map.show(map.element, "Each row shows where one written word looked.");
    const first = telling(alignment.links);
    if (first) point("target", first.target_index);
  }
}
