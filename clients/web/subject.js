// What a view looks at: a text, a direction and a model.

import { readState } from "./address.js";
import { DETECT, directTargets, languageName, offers, pivotedTargets, sourcesOf } from "./languages.js";

/** @import { Model, TextRequest } from "../js/searchlight.js" */
/** @typedef {{model: string, from: string, to: string, text: string}} Subject Without a model, the daemon finds the way. */

/** @type {Record<string, string>} */
export const EXAMPLES = {
  en: "The red car is parked outside.",
  ar: "السيارة الحمراء متوقفة في الخارج.",
  de: "Das rote Auto steht draußen.",
  es: "El coche rojo está aparcado fuera.",
  fr: "La voiture rouge est garée dehors.",
  he: "המכונית האדומה חונה בחוץ.",
  it: "La macchina rossa è parcheggiata fuori.",
  ja: "赤い車が外に停まっています。",
  nl: "De rode auto staat buiten.",
  pl: "Czerwony samochód stoi na zewnątrz.",
  pt: "O carro vermelho está estacionado lá fora.",
  ru: "Красная машина стоит на улице.",
  zh: "红色的汽车停在外面。",
};

/** @param {string[]} choices @param {string[]} wishes */
const among = (choices, ...wishes) => wishes.find((wish) => choices.includes(wish)) ?? choices[0] ?? "";

/** Brings the subject to a direction that exists: one of its model's, if it names one.
 * @param {Subject} subject @param {Model[]} models */
export function settle(subject, models) {
  const named = models.filter(({ id }) => id === subject.model);
  const open = named.length > 0 ? named : models;
  const sources = sourcesOf(open);
  const detects = subject.from === DETECT && named.length === 0 && sources.length > 1;
  if (!detects) subject.from = among(sources, subject.from, "en");
  const targets = [...directTargets(open, subject.from), ...pivotedTargets(open, subject.from)];
  subject.to = among(targets, subject.to, "fr", "en");
  subject.model = open.find((model) => offers(model, subject))?.id ?? "";
}

/** In the views of single steps, whose subject always has a model. @param {Subject} subject @param {Model[]} models */
export function modelOf(subject, models) {
  return models.find(({ id }) => id === subject.model) ?? models[0];
}

/** Why a link does not open as it was made. @param {Subject} asked @param {Subject} subject @param {Model[]} served */
function excuse(asked, subject, served) {
  if (asked.model && asked.model !== subject.model) {
    const isServed = served.some(({ id }) => id === asked.model);
    const cause = isServed ? "this view cannot draw" : "this daemon does not serve";
    const instead = subject.model && ` Its text is shown with ${subject.model}.`;
    return `This link is for the model “${asked.model}”, which ${cause}.${instead}`;
  }
  const lost = /** @type {const} */ (["from", "to"]).find((end) => asked[end] && asked[end] !== subject[end]);
  if (!lost || asked[lost] === DETECT) return "";
  const way = lost === "from" ? "from" : "into";
  return `This link translates ${way} ${languageName(asked[lost])}, which is not on offer here.`;
}

/**
 * The subject and the rest of a view's state, as the address gives them.
 * @template {Record<string, unknown>} S
 * @param {Model[]} models Those that the view can use, its favourite first. @param {Model[]} served
 * @param {S} defaults @param {(keyof S)[]} [ofModel] What means nothing to another model, such as heads and token ids.
 */
export function openSubject(models, served, defaults, ofModel = []) {
  const asked = readState({ model: "", from: "", to: "", text: "" });
  const subject = { ...asked };
  if (!asked.from && !asked.to && !models.some(({ id }) => id === asked.model)) {
    const suits = (/** @type {Model} */ model) =>
      !model.directions.length || sourcesOf([model]).includes("en");
    subject.model = (models.find(suits) ?? models[0])?.id ?? "";
  }
  settle(subject, models);
  const { text } = readState({ text: EXAMPLES[subject.from] ?? EXAMPLES.en });
  const rest = readState(defaults);
  if (asked.model && asked.model !== subject.model) for (const name of ofModel) rest[name] = defaults[name];
  return { state: { ...rest, ...subject, text }, remark: excuse(asked, subject, served) };
}

/** @param {Subject} subject @returns {TextRequest} */
export function requestFor({ text, model, from, to }) {
  return { text, model: model || undefined, source_lang: from || undefined, target_lang: to || undefined };
}
