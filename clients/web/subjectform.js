// The form that chooses a view's text, languages and model.

import { Calls, daemon } from "./calls.js";
import { button, select, textField } from "./controls.js";
import { directionOf } from "./direction.js";
import { html, show } from "./dom.js";
import {
  DETECT,
  directTargets,
  languageName,
  offers,
  PIVOT,
  pivotedTargets,
  sourcesOf,
} from "./languages.js";
import { EXAMPLES, requestFor, settle } from "./subject.js";

/** @import { Model } from "../js/searchlight.js" */
/** @import { Subject } from "./subject.js" */

export const TYPING_PAUSE_MS = 300;

/** Options in the order of their names. @param {string[]} codes @param {string} [group] */
function named(codes, group = "") {
  return codes.map((code) => [code, languageName(code), group]).sort((a, b) => a[1].localeCompare(b[1]));
}

/** It edits the subject in place. Call `draw` after changing that from outside. */
export class SubjectForm {
  #text;
  #menus = html("div", { class: "menus" });
  #remark = html("div", { class: "remark", role: "status" });
  /** A pair through English, of which the subject is one leg. @type {Subject | undefined} */
  #journey;
  #calls;
  extras = html("div", { class: "menus" });

  /**
   * @param {object} options
   * @param {Subject} options.subject @param {Model[]} options.models @param {AbortSignal} options.closed
   * @param {string} options.remark Shown until the first change.
   * @param {(delayMs: number) => void} options.changed
   * @param {() => string} [options.translation] Given by a view of whole translations, which need not
   *   be one model's work: it can detect the source and go through English.
   */
  constructor({ subject, models, closed, remark, changed, translation }) {
    this.subject = subject;
    this.models = models;
    this.remark = remark;
    this.changed = changed;
    this.translation = translation;
    this.#calls = new Calls(closed);
    const { area, element: field } = textField("Text", "", (text) => this.#change({ text }, TYPING_PAUSE_MS));
    this.#text = area;
    this.element = html("div", { class: "subject" }, field, this.#menus, this.extras, this.#remark);
    this.draw();
  }

  /** @param {Partial<Subject>} changes */
  #change(changes, delayMs = 0) {
    this.#calls.cancel();
    Object.assign(this.subject, changes);
    this.remark = "";
    this.draw();
    this.changed(delayMs);
  }

  /** The languages lead: the model stays only if it offers them. @param {Partial<Subject>} changes */
  #turn(changes) {
    const { subject } = this;
    const next = { ...subject, ...changes };
    if (next.from === next.to) next.to = subject.from;
    if (!this.models.some((model) => model.id === next.model && offers(model, next))) next.model = "";
    if (next.from !== subject.from && next.from !== DETECT && next.text === EXAMPLES[subject.from])
      next.text = EXAMPLES[next.from] ?? "";
    this.#journey = undefined;
    this.#change(next);
  }

  draw() {
    const { subject } = this;
    if (!this.translation && subject.from === DETECT) subject.from = "";
    settle(subject, this.models);
    if (!this.translation && !subject.model) {
      this.#journey = { ...subject };
      settle(Object.assign(subject, { to: PIVOT }), this.models);
    }
    if (this.#text.value !== subject.text) this.#text.value = subject.text;
    this.#text.dir = directionOf(subject.text, subject.from);
    show(this.#menus, subject.to !== "" && this.#languageMenus(), this.#modelMenu());
    show(this.#remark, this.remark, this.#journey && this.#legs(this.#journey));
  }

  #languageMenus() {
    const { models } = this;
    const { from, to } = this.subject;
    const sources = named(sourcesOf(models));
    const targets = [
      ...named(directTargets(models, from)),
      ...named(pivotedTargets(models, from), `Through ${languageName(PIVOT)}`),
    ];
    const into = select("Into", targets, to, (code) => this.#turn({ to: code }));
    if (sources.length < 2) return into;
    if (this.translation) sources.unshift([DETECT, "Detect language"]);
    const returns = [...directTargets(models, to), ...pivotedTargets(models, to)].includes(from);
    const swap = () => this.#turn({ from: to, to: from, text: this.translation?.() || this.subject.text });
    return html(
      "div",
      { class: "pair" },
      select("From", sources, from, (code) => this.#turn({ from: code })),
      button("⇄", swap, { class: "quiet", "aria-label": "Swap the languages", disabled: !returns }),
      into,
    );
  }

  /** Those for this direction, and those that have none. From one of the latter, all. */
  #modelMenu() {
    const { subject } = this;
    const fits = (/** @type {Model} */ model) =>
      !subject.to || !model.directions.length || offers(model, subject);
    const options = this.models.filter(fits).map(({ id }) => [id, id]);
    if (!subject.model) options.unshift(["", "Automatic"]);
    return select("Model", options, subject.model, (model) => this.#turn({ model, ...this.#pairOf(model) }));
  }

  /** @param {string} model */
  #pairOf(model) {
    const next = { ...this.subject, model };
    settle(next, this.models);
    return { from: next.from, to: next.to };
  }

  /** @param {Subject} journey */
  #legs(journey) {
    const [from, through, to] = [journey.from, PIVOT, journey.to].map(languageName);
    const onFirst = this.subject.from === journey.from;
    const first = () => this.#change({ ...journey, to: PIVOT });
    const second = () =>
      this.#calls.replace(async (signal) => {
        journey.text = this.subject.text;
        const request = { ...requestFor(this.subject), alignment: false };
        const { translation } = await daemon.translate(request, { signal });
        this.#change({ model: "", from: PIVOT, to: journey.to, text: translation });
      });
    /** @type {(name: string, go: () => void, shown: boolean) => HTMLElement} */
    const leg = (name, go, shown) =>
      button(name, () => shown || go(), { class: "chip", "aria-pressed": shown });
    return html(
      "div",
      { class: "chips" },
      `${from} to ${to} takes two models, and this view shows one at a time:`,
      leg(`${from} → ${through}`, first, onFirst),
      leg(`${through} → ${to}`, second, !onFirst),
    );
  }
}
