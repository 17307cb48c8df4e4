// The Why view: what a written word owes to each source word, by three methods that often disagree.

import { writeState } from "./address.js";
import { sideBySide, sourceShare, throughLayers } from "./attributions.js";
import { Calls, daemon } from "./calls.js";
import { emptyNote, Figure, heading, nothingToTranslate, toggle, warningList } from "./controls.js";
import { clamp, html, show } from "./dom.js";
import { picture } from "./drawing.js";
import { inspection, NO_MODEL, prepare, replay, transformersFirst } from "./inspect.js";
import { argmax, mean, sum } from "./numbers.js";
import { openSubject } from "./subject.js";
import { SubjectForm } from "./subjectform.js";
import { flow, typeSize, wordButtons } from "./wordflow.js";
import { bothSides, pick, pieceNames } from "./words.js";

/** @import { Explanation, Inspection, Method, Model } from "../js/searchlight.js" */
/** @import { Column } from "./attributions.js" */
/** @import { Subject } from "./subject.js" */
/** @import { Word } from "./words.js" */

/**
 * @typedef {object} Evidence All of one run.
 * @property {string} text
 * @property {Inspection<"lens">} reply Without a lens for a model that has none.
 * @property {number[][]} [attention]
 * @property {Explanation} [alti]
 * @property {Explanation} [occlusion]
 */

const METHODS =
  "Attention is where the aligning heads looked. ALTI+ follows each word's information through every layer. " +
  "Occlusion is the log-probability that is lost when the word is hidden; blue means that it was a hindrance.";

/** @param {Subject} subject @param {Model[]} models @param {AbortSignal} signal @returns {Promise<Evidence>} */
async function gather(subject, models, signal) {
  const { captures, methods } = await prepare(subject, models, signal);
  /** @type {"lens"[]} */
  const include = captures.includes("lens") ? ["lens"] : [];
  const reply = await daemon.attention({ ...inspection(subject), include }, { signal });
  if (reply.steps.length === 0) return { text: subject.text, reply };
  const again = replay(subject, reply.target);
  const explain = (/** @type {Method} */ method) =>
    methods.includes(method) ? daemon.explain({ ...again, method, decimals: 4 }, { signal }) : undefined;
  const [aligned, alti, occlusion] = await Promise.all([
    daemon.align(again, { signal }),
    explain("alti"),
    explain("occlusion"),
  ]);
  return { text: subject.text, reply, attention: aligned.alignment?.matrix, alti, occlusion };
}

/** Shares are averaged over a written word's tokens, and log-probabilities add up.
 * @param {Evidence} evidence @param {Word[]} source @param {Word} written @returns {Column[]} */
function columnsOf({ attention, alti, occlusion }, source, written) {
  /** @type {(name: string, matrix: number[][] | undefined, signed: boolean) => Column[]} */
  const column = (name, matrix, signed) => {
    if (!matrix) return [];
    const values = source.map((word) =>
      (signed ? sum : mean)(pick(written, matrix).map((row) => sum(pick(word, row)))),
    );
    return [{ name, values, signed }];
  };
  return [
    ...column("Attention", attention, false),
    ...column("ALTI+", alti?.source_attribution, false),
    ...column("Occlusion", occlusion?.source_attribution, true),
  ];
}

class Why {
  /** @type {Evidence | undefined} */
  evidence;
  words = new Figure("written", "Pick a written word");
  methods = new Figure("methods", "");
  share = new Figure("share", "Source or words so far?");
  layers = new Figure("layers", "");
  results = html(
    "div",
    { class: "why" },
    [this.words, this.methods, this.share, this.layers].map(({ element }) => element),
  );

  /** @param {Model[]} models @param {import("./main.js").Page} page */
  constructor(models, { models: served, closed }) {
    this.models = models;
    this.calls = new Calls(closed);
    const { state, remark } = openSubject(models, served, { step: -1, pieces: false }, ["step"]);
    this.state = state;
    const changed = (/** @type {number} */ delayMs) => {
      state.step = -1;
      this.load(delayMs);
    };
    this.form = new SubjectForm({ subject: state, models, closed, remark, changed });
    show(
      this.form.extras,
      toggle("Word pieces", state.pieces, (pieces) => this.look({ pieces })),
    );
  }

  load(delayMs = 0) {
    writeState("why", this.state);
    this.calls.replace(async (signal) => {
      let evidence;
      try {
        if (this.state.text.trim()) evidence = await gather({ ...this.state }, this.models, signal);
      } finally {
        if (!signal.aborted) {
          this.evidence = evidence;
          this.draw();
        }
      }
    }, delayMs);
  }

  /** @param {Partial<Why["state"]>} changes */
  look(changes) {
    Object.assign(this.state, changes);
    this.draw();
  }

  draw() {
    const { evidence, state } = this;
    writeState("why", state);
    const steps = evidence?.reply.steps ?? [];
    this.methods.element.hidden = steps.length === 0;
    this.share.element.hidden = !evidence?.alti;
    this.layers.element.hidden = !steps[0]?.lens;
    if (!evidence || steps.length === 0) return this.words.show(nothingToTranslate(evidence?.text ?? ""));
    const { source, target } = bothSides(evidence.reply, evidence.text, state.pieces);
    const step = clamp(Math.floor(state.step), 0, steps.length - 1);
    // It opens on the word that one source word matters most to.
    const picked =
      state.step >= 0
        ? target.findIndex(({ tokens }) => tokens.includes(step))
        : argmax(
            target.map((word) =>
              word.added ? -1 : Math.max(...(columnsOf(evidence, source, word).at(-1)?.values ?? [])),
            ),
          );
    const word = target[picked];
    this.drawWords(evidence, target, picked);
    show(this.methods.title, "Why “", html("bdi", {}, word.name), "”?");
    const lacks = !evidence.alti && " A recurrent model has no ALTI+, and no layers to look through.";
    this.methods.show(
      sideBySide(source, columnsOf(evidence, source, word), this.methods.width),
      METHODS,
      lacks,
    );
    if (evidence.alti?.source_share)
      this.share.show(
        sourceShare(mean(pick(word, evidence.alti.source_share)), this.share.width),
        "By ALTI+.",
      );
    if (steps[0].lens) this.drawLayers(evidence.reply, word);
  }

  /** @param {Evidence} evidence @param {Word[]} target @param {number} picked */
  drawWords({ reply }, target, picked) {
    const { width } = this.words;
    const { places, bottom } = flow(target, {
      width,
      top: 4,
      size: typeSize([target], width, 26),
      language: this.state.to,
    });
    const buttons = wordButtons(target, places, picked, ({ tokens }) => this.look({ step: tokens[0] }));
    this.words.show(picture(width, bottom + 2, "The translation", buttons), warningList(reply.warnings));
    this.words.pin();
  }

  /** Of the word's first token that is more than a space. @param {Inspection<"lens">} reply @param {Word} word */
  drawLayers({ steps, target }, word) {
    const step = steps[word.tokens.find((at) => /[^▁Ġ]/u.test(target.tokens[at])) ?? word.tokens[0]];
    show(this.layers.title, "“", html("bdi", {}, pieceNames(target.tokens)[step.step]), "” takes shape");
    this.layers.show(
      throughLayers(step.lens, step.id, this.layers.width),
      "What the model would write if it stopped after each layer.",
    );
  }
}

/** @param {import("./main.js").Page} page */
export function mountWhy(page) {
  const title = heading(
    "Why did it write that?",
    "Attention shows where the model looked, which is not always what mattered. Pick a word and compare three answers.",
  );
  const usable = transformersFirst(page.models);
  if (usable.length === 0) {
    show(page.root, title, emptyNote(NO_MODEL));
    return () => {};
  }
  const view = new Why(usable, page);
  show(page.root, title, view.form.element, view.results);
  view.load();
  return () => view.draw();
}
