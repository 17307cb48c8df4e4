// One model's translation: its text as it streams in, and one sentence's word links and heat map.

import { Calls, copy, daemon } from "./calls.js";
import { button, emptyNote, Figure, nothingToTranslate, warningList } from "./controls.js";
import { html, show } from "./dom.js";
import { heatmap, leastWidth } from "./heatmap.js";
import { DETECT, languageName } from "./languages.js";
import { decimal } from "./numbers.js";
import { Output } from "./output.js";
import { bottleneck, threads } from "./threads.js";

/** @import { Alignment, Ending, Link, Sentence, TranslateRequest } from "../js/searchlight.js" */

const NO_ATTENTION =
  "This model has no attention: it never looks back, so the longer the sentence, the more it forgets.";

/** A link worth opening on: the first sure one that crosses another. @param {Link[]} links */
function telling(links) {
  const sure = links.filter(({ weight }) => weight > 0.8);
  const crosses = (/** @type {Link} */ a) =>
    sure.some((b) => a.source_index < b.source_index && a.target_index > b.target_index);
  return sure.find(crosses) ?? links[0];
}

/** @param {Link} link */
function linkReading({ source, target, weight }) {
  return html(
    "bdi",
    { dir: "ltr" },
    html("bdi", {}, source),
    " → ",
    html("bdi", {}, target),
    ` (link weight ${decimal(weight, 2)})`,
  );
}

/** The model, and what the daemon chose of the way. @param {TranslateRequest} request @param {Ending} ending */
function routeName(request, { model, source_lang, target_lang, via }) {
  const detected = request.source_lang === DETECT;
  if (!source_lang || !target_lang || (model && !detected && !via?.length)) return model;
  const [from, ...rest] = [source_lang, ...(via ?? []), target_lang].map(languageName);
  return [detected ? `${from} (detected)` : from, ...rest].join(" → ");
}

export class TranslationPanel {
  /** @type {Sentence[]} */
  #sentences = [];
  #shown = 0;
  #calls;
  #choose;
  #name = html("h2");
  #output;
  /** @type {TranslateRequest} */
  #request = { text: "" };
  /** Undefined until the whole translation has come. @type {Ending | undefined} */
  #ending;
  #stepper = html("span", { class: "stepper" });
  #links = new Figure("links", "Which word became which");
  #map = new Figure("alignment", "Alignment matrix");

  /** @param {AbortSignal} closed @param {(sentence: number) => void} choose */
  constructor(closed, choose) {
    this.#calls = new Calls(closed);
    this.#choose = choose;
    this.#output = new Output(choose);
    const copyText = button("Copy", () => copy(this.text, "Translation"), { class: "quiet" });
    const top = html("div", { class: "card-top" }, this.#name, this.#stepper, copyText);
    const output = html("div", { class: "card" }, top, this.#output.element);
    this.element = html("section", { class: "translation" }, output, this.#links.element, this.#map.element);
    this.#map.caption.ariaLive = "polite";
  }

  get text() {
    return this.#output.element.textContent ?? "";
  }

  get #pair() {
    const { source_lang, target_lang } = { ...this.#request, ...this.#ending };
    return { from: source_lang ?? "", to: target_lang ?? "" };
  }

  hide() {
    this.#calls.cancel();
    this.element.hidden = true;
  }

  /** @param {() => TranslateRequest} makeRequest It may throw, for a form that is filled in wrongly. @param {number} delayMs */
  load(makeRequest, delayMs) {
    this.element.hidden = false;
    this.#calls.replace(async (signal) => {
      const request = makeRequest();
      this.#name.textContent = request.model ?? "";
      [this.#request, this.#ending, this.#sentences] = [request, undefined, []];
      this.#output.reset(this.#pair.to, (request.format ?? "text") !== "text");
      try {
        for await (const message of daemon.stream("translate", request, { signal })) {
          if (message.event === "sentence") this.#append(message.data);
          if (message.event === "done") this.#complete(message.data);
        }
      } finally {
        if (!signal.aborted) this.draw();
      }
    }, delayMs);
  }

  /** @param {number} index */
  showSentence(index) {
    this.#shown = index;
    this.draw();
  }

  /** @param {Ending} ending */
  #complete(ending) {
    this.#ending = ending;
    this.#name.textContent = routeName(this.#request, ending);
    this.#output.complete(ending.translation ?? "", this.#sentences);
  }

  /** @param {Sentence} sentence */
  #append(sentence) {
    const source = this.#request.text;
    const previous = this.#sentences.at(-1);
    const index = this.#sentences.push(sentence) - 1;
    const spaced = previous && sentence.target.span[0] > previous.target.span[1];
    const gap = spaced ? source.slice(previous.source.span[1], sentence.source.span[0]) || " " : "";
    this.#output.append(gap, sentence, index);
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
    this.#output.point(this.#index);
    const drawable =
      sentence?.finish !== "copied" && alignment?.source_words.length && alignment.target_words.length;
    this.#map.element.hidden = !drawable;
    if (drawable) this.#drawAlignment(alignment);
    else this.#drawWithoutLinks(sentence);
    show(this.#links.caption, ...this.#links.caption.childNodes, warningList(sentence?.warnings ?? []));
  }

  /** @param {Sentence | undefined} sentence */
  #drawWithoutLinks(sentence) {
    const { to } = this.#pair;
    if (sentence?.warnings.some(({ code }) => code === "same_language"))
      this.#links.show(emptyNote(`This is already in ${languageName(to)}, so it comes back unchanged.`));
    else if (!sentence) this.#links.show(nothingToTranslate(this.#ending ? this.#request.text : ""));
    else if (sentence.warnings.some(({ code }) => code === "wrong_language"))
      this.#links.show(emptyNote("This was copied, not translated."));
    else if (sentence.finish === "copied") this.#links.show(nothingToTranslate(sentence.source.text));
    else if (sentence.alignment) this.#links.show(emptyNote("No words to align."));
    else
      this.#links.show(
        bottleneck(sentence.source.text, sentence.target.text, this.#pair, this.#links.width),
        NO_ATTENTION,
      );
  }

  /** @param {Alignment} alignment */
  #drawAlignment(alignment) {
    const [rows, columns] = [alignment.target_words, alignment.source_words].map((words) =>
      words.map(({ text }) => text),
    );
    this.#map.makeRoom(leastWidth(rows, columns));
    const reading = html("span", { "aria-live": "polite" });
    /** @type {(side: "source" | "target", index: number) => void} */
    const point = (side, index) => {
      const links = pair.light(side, index);
      const readings = links.flatMap((link, i) => [i > 0 && " · ", linkReading(link)]);
      show(reading, links.length > 0 ? readings : "This word has no partner.");
      const written = side === "target" ? [index] : links.map((link) => link.target_index);
      this.#output.point(
        this.#index,
        written.map((word) => alignment.target_words[word].span),
      );
      map.mark(side === "target" ? index : -1, side === "source" ? index : -1);
    };
    const pair = threads(alignment, this.#pair, this.#links.width, point);
    const map = heatmap({
      name: "Alignment matrix",
      rows,
      columns,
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
