// The Review view: a second reader for a translation that someone else made.

import { writeState } from "./address.js";
import { Calls, daemon } from "./calls.js";
import { emptyNote, heading, suggestions, textField } from "./controls.js";
import { directionOf } from "./direction.js";
import { html, show } from "./dom.js";
import { doubtsOf, marksOn } from "./doubts.js";
import { NO_MODEL, transformersFirst } from "./inspect.js";
import { offers } from "./languages.js";
import { marked } from "./marks.js";
import { percent } from "./numbers.js";
import { EXAMPLES, openSubject, requestFor } from "./subject.js";
import { SubjectForm, TYPING_PAUSE_MS } from "./subjectform.js";

/** @import { Review, Sentence } from "../js/searchlight.js" */
/** @import { Doubt } from "./doubts.js" */
/** @typedef {{text: string, target: string, from: string, to: string}} Reviewed */

const FRENCH = { from: "en", to: "fr" };
const LETTER = "Please send the signed contract to our office in Geneva before 15 March.";
/** @type {[string, string][]} */
const FAULTS = [
  ["A changed number", "Veuillez envoyer le contrat signé à notre bureau de Genève avant le 25 mars."],
  ["Something missing", "Veuillez envoyer le contrat signé avant le 15 mars."],
  [
    "Something invented",
    "Veuillez envoyer le contrat signé, avec une photo de votre chien, à notre bureau de Genève avant le 15 mars.",
  ],
];

/** @param {Review} review */
function gauges({ risk, omitted, invented }) {
  /** @type {[string, number | null][]} */
  const risks = [
    ["Needs a person", risk],
    ["Something is missing", omitted],
    ["Something is invented", invented],
  ];
  return risks.map(
    ([name, value]) =>
      value !== null &&
      html(
        "label",
        { class: "gauge" },
        name,
        html("strong", {}, percent(value)),
        html("progress", { value }),
      ),
  );
}

/** @param {Doubt[]} doubts @param {Reviewed} pair */
function reasons(doubts, { text, target }) {
  if (doubts.length === 0) return html("p", { class: "hint" }, "No word stands out.");
  const items = doubts.map((doubt) => {
    const words = doubt.target
      ? target.slice(...doubt.target)
      : doubt.source
        ? text.slice(...doubt.source)
        : "";
    return html(
      "li",
      {},
      html("span", { class: `tag ${doubt.look}` }, doubt.look),
      " ",
      html("bdi", {}, words),
      " ",
      doubt.reason,
    );
  });
  return html("ul", { class: "reasons" }, items);
}

/** @param {Sentence} sentence @param {Reviewed} pair */
function report(sentence, pair) {
  const doubts = doubtsOf(sentence);
  /** @type {(title: string, side: "source" | "target", text: string, language: string) => HTMLElement} */
  const card = (title, side, text, language) =>
    html(
      "div",
      { class: `card ${side}` },
      html("h2", {}, title),
      html(
        "p",
        { class: "output", dir: directionOf(text, language) },
        marked(text, 0, marksOn(doubts, side)),
      ),
    );
  return [
    card("Source", "source", pair.text, pair.from),
    card("Translation", "target", pair.target, pair.to),
    html(
      "div",
      { class: "card verdict" },
      html("div", { class: "gauges" }, sentence.review ? gauges(sentence.review) : []),
      reasons(doubts, pair),
    ),
  ];
}

/** @param {import("./main.js").Page} page */
export function mountReview({ root, models: served, closed }) {
  const title = heading(
    "A second reader for any translation",
    "Paste a sentence and its translation, whoever made it. Doubtful, missing and invented words are marked, with the reason.",
  );
  const models = transformersFirst(served).filter((model) => model.translates);
  if (models.length === 0) {
    show(root, title, emptyNote(NO_MODEL));
    return () => {};
  }
  const { state, remark } = openSubject(models, served, { target: "" });
  if (!state.target && state.text === EXAMPLES[state.from]) state.target = EXAMPLES[state.to] ?? "";
  const calls = new Calls(closed);
  const results = html("div", { class: "review", "aria-live": "polite" });
  const target = textField("Its translation", state.target, (text) =>
    change({ target: text }, TYPING_PAUSE_MS),
  );
  const form = new SubjectForm({
    subject: state,
    models,
    closed,
    remark,
    changed: (delayMs) => change({}, delayMs),
  });

  /** @param {Partial<typeof state>} changes */
  function change(changes, delayMs = 0) {
    const pair = { ...Object.assign(state, changes) };
    form.draw();
    if (target.area.value !== pair.target) target.area.value = pair.target;
    target.area.dir = directionOf(pair.target, pair.to);
    writeState("review", state);
    calls.replace(async (signal) => {
      if (!pair.text.trim() || !pair.target.trim())
        return show(results, emptyNote("Type a sentence and its translation."));
      try {
        const request = { ...requestFor(pair), target: pair.target, review: true, matrix: false };
        show(results, report(await daemon.align(request, { signal }), pair));
      } catch (error) {
        if (!signal.aborted) show(results);
        throw error;
      }
    }, delayMs);
  }

  const model = models.find((one) => offers(one, FRENCH))?.id;
  /** @type {[string, () => void][]} */
  const examples = FAULTS.map(([name, faulty]) => [
    name,
    () => change({ ...FRENCH, model, text: LETTER, target: faulty }),
  ]);
  show(root, title, form.element, target.element, suggestions(model ? examples : []), results);
  change({});
  return () => {};
}
