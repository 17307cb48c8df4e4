// What a view looks at: a text, a model and a direction, and the form that chooses them.

import { select } from "./controls.js";
import { html, show } from "./dom.js";

/** @import { Model, TextRequest } from "../js/searchlight.js" */
/** @typedef {{model: string, from: string, to: string, text: string}} Subject */

const TYPING_PAUSE_MS = 300;

/** @type {Record<string, string>} */
const EXAMPLES = {
  en: "The red car is parked outside.",
  de: "Das rote Auto steht draußen.",
  es: "El coche rojo está aparcado fuera.",
  fr: "La voiture rouge est garée dehors.",
  it: "La macchina rossa è parcheggiata fuori.",
  ru: "Красная машина стоит на улице.",
  zh: "红色的汽车停在外面。",
};

/** @param {Model} model @param {string[]} codes */
function expand(model, codes) {
  return [...new Set(codes.flatMap((code) => (code === "*" ? (model.languages ?? []) : [code])))];
}

/** @param {Model} model */
function sourcesOf(model) {
  return expand(
    model,
    model.directions.map(({ source }) => source),
  );
}

/** @param {Model} model @param {string} from */
function targetsOf(model, from) {
  const open = model.directions.filter(({ source }) => expand(model, [source]).includes(from));
  return expand(
    model,
    open.map(({ target }) => target),
  );
}

/** @param {Model} model @param {Subject} subject */
export function offers(model, { from, to }) {
  return model.directions.length === 0 ? to === "" : targetsOf(model, from).includes(to);
}

/** A link may name a model that this daemon lacks, whose heads and token ids mean nothing to another.
 * @param {Subject} subject @param {Model[]} models */
export function isLoaded(subject, models) {
  return models.some(({ id }) => id === subject.model);
}

/** Brings the subject to a model and a direction that exist. @param {Subject} subject @param {Model[]} models */
export function settle(subject, models) {
  const model = models.find(({ id }) => id === subject.model) ?? models[0];
  /** @type {(choices: string[], ...wishes: string[]) => string} */
  const among = (choices, ...wishes) => wishes.find((wish) => choices.includes(wish)) ?? choices[0] ?? "";
  subject.model = model.id;
  subject.from = among(sourcesOf(model), subject.from, "en");
  subject.to = among(targetsOf(model, subject.from), subject.to, "fr");
  return model;
}

/** A working example for the first of the models. @param {Model[]} models @returns {Subject} */
export function example(models) {
  const subject = { model: "", from: "", to: "", text: "" };
  if (models.length > 0) settle(subject, models);
  return { ...subject, text: EXAMPLES[subject.from] ?? EXAMPLES.en };
}

/** @param {Subject} subject @returns {TextRequest} */
export function requestFor({ text, model, from, to }) {
  return { text, model, source_lang: from || undefined, target_lang: to || undefined };
}

const languageNames = new Intl.DisplayNames(["en"], { type: "language" });

/** @param {string[]} codes */
function named(codes) {
  const name = (/** @type {string} */ code) => (/^[a-z]{2,3}$/.test(code) && languageNames.of(code)) || code;
  return codes.map((code) => [code, name(code)]).sort((a, b) => a[1].localeCompare(b[1]));
}

/**
 * The form edits `subject` in place. Call `draw` after changing it from outside.
 * @param {Subject} subject @param {Model[]} models @param {(delayMs: number) => void} changed
 */
export function subjectForm(subject, models, changed) {
  const text = html("textarea", { rows: 1, dir: "auto", spellcheck: "false", "aria-label": "Text" });
  text.addEventListener("input", () => {
    subject.text = text.value;
    changed(TYPING_PAUSE_MS);
  });
  const menus = html("div", { class: "menus" });
  const extras = html("div", { class: "menus" });

  /** @param {string} label @param {"model" | "from" | "to"} field @param {string[][]} options */
  function menu(label, field, options) {
    return select(label, options, subject[field], (value) => {
      subject[field] = value;
      draw();
      changed(0);
    });
  }

  function draw() {
    const model = settle(subject, models);
    const [sources, targets] = [sourcesOf(model), targetsOf(model, subject.from)];
    const ids = models.map(({ id }) => [id, id]);
    if (text.value !== subject.text) text.value = subject.text;
    show(
      menus,
      menu("Model", "model", ids),
      sources.length > 1 && menu("From", "from", named(sources)),
      targets.length > 0 && menu("Into", "to", named(targets)),
    );
  }

  draw();
  const field = html("label", { class: "field text" }, "Text", text);
  return { element: html("div", { class: "subject" }, field, menus, extras), extras, draw };
}
