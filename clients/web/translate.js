// The Translate view: one model's translation, or two side by side.

import { readState, writeState } from "./address.js";
import { heading, select, suggestions } from "./controls.js";
import { html, show } from "./dom.js";
import { example, offers, requestFor, subjectForm } from "./subject.js";
import { TranslationPanel } from "./translation.js";

const LONG_SENTENCE =
  "When my sister came home from work last night, she told me that the old man who lives near the station " +
  "had found our black dog in his garden and had given him some water.";
const PARAGRAPH =
  "The European Parliament adopted an important decision yesterday. Nobody was surprised.\n" +
  "I will send you a detailed report tomorrow morning.";

/** @param {import("./main.js").Page} page */
export function mountTranslate({ root, models, closed }) {
  const opening = example(models);
  const state = readState({ ...opening, versus: "", sentence: 0 });
  const form = subjectForm(state, models, (delayMs) => change({}, delayMs));
  const panels = [new TranslationPanel(closed, choose), new TranslationPanel(closed, choose)];
  const results = html(
    "div",
    { class: "translations" },
    panels.map(({ element }) => element),
  );

  /** @param {number} sentence */
  function choose(sentence) {
    state.sentence = Math.max(0, Math.floor(sentence));
    writeState("translate", state);
    for (const panel of panels) panel.showSentence(state.sentence);
  }

  /** @param {Partial<typeof state>} changes */
  function change(changes, delayMs = 0) {
    Object.assign(state, changes);
    form.draw();
    const rivals = models
      .filter((model) => model.id !== state.model && offers(model, state))
      .map(({ id }) => id);
    if (!rivals.includes(state.versus)) state.versus = "";
    const options = [["", "Nothing"], ...rivals.map((id) => [id, id])];
    show(
      form.extras,
      rivals.length > 0 && select("Compare with", options, state.versus, (versus) => change({ versus })),
    );
    results.classList.toggle("compared", state.versus !== "");
    writeState("translate", state);
    panels[0].load(requestFor(state), delayMs);
    if (state.versus) panels[1].load(requestFor({ ...state, model: state.versus }), delayMs);
    else panels[1].hide();
  }

  /** @type {[string, () => void][]} */
  const examples = [];
  if (opening.from === "en") {
    examples.push(["A short sentence", () => change({ text: opening.text, versus: "" })]);
    examples.push(["A paragraph", () => change({ text: PARAGRAPH, versus: "" })]);
  }
  const twins = { model: "lstm-en-fr", versus: "lstm-en-fr-fixed" };
  if (Object.values(twins).every((name) => models.some(({ id }) => id === name))) {
    examples.push([
      "A long sentence, with and without attention",
      () => change({ text: LONG_SENTENCE, ...twins }),
    ]);
  }

  const lede =
    "For each word it writes, the model looks back at the source. Point at a word to light its partners.";
  show(
    root,
    heading("See where a translation comes from", lede),
    form.element,
    suggestions(examples),
    results,
  );
  change({});
  choose(state.sentence);
  return () => choose(state.sentence);
}
