// The Translate view: one model's translation, or two side by side.

import { writeState } from "./address.js";
import { heading, select, suggestions, textField, toggle } from "./controls.js";
import { html, show } from "./dom.js";
import { parseGlossary } from "./glossary.js";
import { offers, sourcesOf } from "./languages.js";
import { EXAMPLES, openSubject, requestFor } from "./subject.js";
import { SubjectForm, TYPING_PAUSE_MS } from "./subjectform.js";
import { TranslationPanel } from "./translation.js";

/** @type {[import("../js/searchlight.js").Format, string][]} */
const FORMATS = [
  ["text", "Plain text"],
  ["markdown", "Markdown"],
  ["html", "HTML"],
  ["xml", "XML"],
  ["message", "Interface string"],
];
const MARKDOWN = "The **red car** is parked outside [the house](https://example.org), as `map.png` shows.";
const LONG_SENTENCE =
  "When my sister came home from work last night, she told me that the old man who lives near the station " +
  "had found our black dog in his garden and had given him some water.";
const PARAGRAPH =
  "The European Parliament adopted an important decision yesterday. Nobody was surprised.\n" +
  "I will send you a detailed report tomorrow morning.";

/** @param {import("./main.js").Page} page */
export function mountTranslate({ root, models, closed }) {
  const { state, remark } = openSubject(models, models, {
    versus: "",
    sentence: 0,
    format: "text",
    glossary: "",
    doubts: false,
  });
  const lostRival = state.versus && !models.some(({ id }) => id === state.versus);
  const panels = [new TranslationPanel(closed, choose), new TranslationPanel(closed, choose)];
  const form = new SubjectForm({
    subject: state,
    models,
    closed,
    remark:
      remark ||
      (lostRival ? `This link compares with “${state.versus}”, which this daemon does not serve.` : ""),
    changed: (delayMs) => change({}, delayMs),
    translation: () => panels[0].text,
  });
  const glossary = textField(
    "Glossary",
    state.glossary,
    (text) => change({ glossary: text }, TYPING_PAUSE_MS),
    "term = translation, one to a line",
  );
  const switches = html("div", { class: "menus" });
  const options = html(
    "details",
    { class: "options", open: state.format !== "text" || state.glossary !== "" || state.doubts },
    html("summary", {}, "Format, glossary and review"),
    html("div", { class: "subject" }, glossary.element, switches),
  );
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

  /** @param {string} model */
  function requestOf(model) {
    const format = FORMATS.find(([name]) => name === state.format)?.[0];
    return {
      ...requestFor({ ...state, model }),
      format,
      glossary: parseGlossary(state.glossary),
      review: state.doubts,
    };
  }

  /** @param {Partial<typeof state>} changes */
  function change(changes, delayMs = 0) {
    Object.assign(state, changes);
    form.draw();
    const rivals = models
      .filter((model) => model.id !== state.model && offers(model, state))
      .map(({ id }) => id);
    if (!rivals.includes(state.versus)) state.versus = "";
    const choices = [["", "Nothing"], ...rivals.map((id) => [id, id])];
    show(
      form.extras,
      rivals.length > 0 && select("Compare with", choices, state.versus, (versus) => change({ versus })),
    );
    show(
      switches,
      select("Format", FORMATS, state.format, (format) => change({ format })),
      toggle("Underline doubtful words", state.doubts, (doubts) => change({ doubts })),
    );
    options.open ||= state.format !== "text";
    results.classList.toggle("compared", state.versus !== "");
    writeState("translate", state);
    panels[0].load(() => requestOf(state.model), delayMs);
    if (state.versus) panels[1].load(() => requestOf(state.versus), delayMs);
    else panels[1].hide();
  }

  /** @type {[string, () => void][]} */
  const examples = [];
  /** @param {string} text */
  const inEnglish = (text, format = "text") => change({ text, format, from: "en", versus: "" });
  if (sourcesOf(models).includes("en")) {
    examples.push(["A short sentence", () => inEnglish(EXAMPLES.en)]);
    examples.push(["A paragraph", () => inEnglish(PARAGRAPH)]);
    examples.push(["Markdown", () => inEnglish(MARKDOWN, "markdown")]);
  }
  const twins = { model: "lstm-en-fr", versus: "lstm-en-fr-fixed" };
  if (Object.values(twins).every((name) => models.some(({ id }) => id === name))) {
    examples.push([
      "A long sentence, with and without attention",
      () => change({ text: LONG_SENTENCE, format: "text", ...twins }),
    ]);
  }

  const lede =
    "For each word it writes, the model looks back at the source. Point at a word to light its partners.";
  show(
    root,
    heading("See where a translation comes from", lede),
    form.element,
    options,
    suggestions(examples),
    results,
  );
  change({});
  choose(state.sentence);
  return () => choose(state.sentence);
}
