// The Highlighter view: one step of the decoder, in three stages, with the scores in the user's hands.

import { writeState } from "./address.js";
import { beams } from "./beams.js";
import { Calls, daemon } from "./calls.js";
import {
  button,
  emptyNote,
  Figure,
  heading,
  nothingToTranslate,
  suggestions,
  toggle,
  warningList,
} from "./controls.js";
import { directionOf } from "./direction.js";
import { clamp, html, show } from "./dom.js";
import {
  bestAlignedHead,
  chosenHead,
  headMenu,
  headName,
  inspection,
  NO_MODEL,
  openingStep,
  prepare,
  simplestFirst,
} from "./inspect.js";
import { sourcesOf } from "./languages.js";
import { dot, jointScore, percent, round, sum } from "./numbers.js";
import { StagesPicture } from "./stages.js";
import { EXAMPLES, modelOf, openSubject } from "./subject.js";
import { SubjectForm } from "./subjectform.js";
import { bothSides, candidateName, pick, pieceNames, wordsOf } from "./words.js";

/** @import { Inspection, Model } from "../js/searchlight.js" */
/** @import { Word } from "./words.js" */
/** @typedef {Inspection<"weights" | "scores" | "context" | "candidates" | "values">} Reply */
/** @typedef {{step: number, scores: number[], low: number, high: number}} Steer low and high are the sliders' ends. */

const TWO_COLOURS = "The red car is near the blue house.";

/** Ends that let any word go from no share to nearly all. @param {number[]} scores */
function sliderEnds(scores) {
  return { low: Math.floor(Math.min(...scores) - 2), high: Math.ceil(Math.max(...scores) + 6) };
}

/** A word's note is the mean of its tokens' values, by their weights.
 * @param {Word} word @param {number[]} weights @param {number[][]} values */
function noteOf(word, weights, values) {
  const parts = pick(word, weights).map((weight) => weight + 1e-9);
  const own = pick(word, values);
  return own[0].map(
    (_, i) =>
      dot(
        parts,
        own.map((value) => value[i]),
      ) / sum(parts),
  );
}

class Highlighter {
  /** @type {Reply | undefined} */
  reply;
  /** The text that `reply` answers. */
  text = "";
  /** What the model writes when left alone. */
  untouched = "";
  head = { layer: 0, head: 0 };
  /** False while `reply` is about another text or head, and so cannot be steered. */
  current = false;
  stage = new Figure("light", "Pick a written word");
  table = new Figure("stages", "How the light is shared out");
  stages = new StagesPicture((row, score) => this.slide(row, score));
  /** Stays in sight beside the sliders. */
  foot = html("div", { class: "foot" });
  candidates = html("div", { class: "card candidates" });
  results = html("div", { class: "highlighter" }, this.stage.element, this.table.element, this.candidates);

  /** @param {Model[]} models @param {import("./main.js").Page} page */
  constructor(models, { models: served, closed }) {
    this.models = models;
    this.calls = new Calls(closed);
    const steering = { prefix: /** @type {number[]} */ ([]), steers: /** @type {Steer[]} */ ([]) };
    const defaults = { step: -1, head: "", all: false, pieces: false, ...steering };
    const { state, remark } = openSubject(models, served, defaults, ["step", "head", "prefix", "steers"]);
    this.state = state;
    const changed = (/** @type {number} */ delayMs) => this.restart({ step: -1 }, delayMs);
    this.form = new SubjectForm({ subject: state, models, closed, remark, changed });
    this.table.show(this.stages.element);
    this.table.element.append(this.foot);
  }

  /** @param {Partial<Highlighter["state"]>} changes */
  restart(changes, delayMs = 0) {
    Object.assign(this.state, { prefix: [], steers: [] }, changes);
    this.form.draw();
    this.load(delayMs);
  }

  load(delayMs = 0) {
    this.current = false;
    this.drawOptions();
    writeState("highlighter", this.state);
    this.calls.replace(async (signal) => {
      try {
        if (!this.state.text.trim()) return;
        const model = await prepare(this.state, this.models, signal);
        this.drawOptions();
        this.head = chosenHead(this.state.head, model) ?? (await bestAlignedHead(this.state, model, signal));
        let reply = await this.fetch({ prefix: [], steers: [] }, signal);
        this.untouched = reply.target.text;
        if (this.steered) reply = await this.fetch(this.state, signal);
        if (this.state.step < 0) this.state.step = openingStep(reply, this.state.text);
        Object.assign(this, { reply, text: this.state.text, current: true });
      } finally {
        if (!signal.aborted && !this.current) this.reply = undefined;
        if (!signal.aborted) this.draw();
      }
    }, delayMs);
  }

  get steered() {
    return this.state.prefix.length > 0 || this.state.steers.length > 0;
  }

  /** @param {{prefix: number[], steers: Steer[]}} steering @param {AbortSignal} signal @returns {Promise<Reply>} */
  fetch({ prefix, steers }, signal) {
    const shown = { layers: [this.head.layer], heads: [this.head.head] };
    const edits = steers.map(({ step, scores }) => ({
      steps: [step],
      scores,
      ...(this.state.all ? {} : shown),
    }));
    return daemon.attention(
      {
        ...inspection(this.state),
        ...shown,
        include: ["weights", "scores", "context", "candidates", "values"],
        decimals: 5,
        prefix_ids: prefix.length > 0 ? prefix : undefined,
        edits: edits.length > 0 ? edits : undefined,
      },
      { signal },
    );
  }

  /** Has the model write again from the end of the prefix. @param {Partial<Highlighter["state"]>} changes */
  steer(changes) {
    if (!this.current) return;
    Object.assign(this.state, changes);
    this.draw();
    this.calls.follow(async (signal) => {
      this.reply = await this.fetch(this.state, signal);
      this.draw();
    });
  }

  /** The words, and the step that starts the picked one. @param {Reply} reply */
  read(reply) {
    const { pieces, steers } = this.state;
    const { source, target } = bothSides(reply, this.text, pieces);
    const step = reply.steps[clamp(Math.floor(this.state.step), 0, reply.steps.length - 1)];
    const picked = target.findIndex((word) => word.tokens.includes(step.step));
    const own = step.scores[0][0].map(Number);
    const ends = sliderEnds(source.map((word) => jointScore(pick(word, own))));
    const steer = steers.find((given) => given.step === step.step) ?? {
      step: step.step,
      scores: own,
      ...ends,
    };
    return { source, target, picked, step, steer };
  }

  /** @param {number} row @param {number} score */
  slide(row, score) {
    if (!this.reply) return;
    const { source, steer } = this.read(this.reply);
    const rise = score - jointScore(pick(source[row], steer.scores));
    const scores = steer.scores.map((own, token) =>
      source[row].tokens.includes(token) ? round(own + rise, 3) : own,
    );
    const earlier = this.state.steers.filter(({ step }) => step < steer.step);
    this.steer({
      prefix: this.reply.target.ids.slice(0, steer.step),
      steers: [...earlier, { ...steer, scores }],
    });
  }

  /** @param {Reply} reply @param {number} step @param {number} id */
  force(reply, step, id) {
    const steers = this.state.steers.filter((steer) => steer.step <= step);
    this.steer({ prefix: [...reply.target.ids.slice(0, step), id], steers });
  }

  /** @param {Partial<Highlighter["state"]>} changes */
  look(changes) {
    Object.assign(this.state, changes);
    this.draw();
  }

  /** The words held since the first steered step were written the other way, so they are let go.
   * @param {boolean} all */
  steerAll(all) {
    const { prefix, steers } = this.state;
    this.state.all = all;
    this.steer({ prefix: prefix.slice(0, Math.min(...steers.map(({ step }) => step))) });
  }

  drawOptions() {
    show(
      this.form.extras,
      headMenu(modelOf(this.state, this.models), this.state.head, (head) => this.restart({ head })),
      toggle("Word pieces", this.state.pieces, (pieces) => this.look({ pieces })),
    );
  }

  draw() {
    const { reply } = this;
    writeState("highlighter", this.state);
    this.table.element.hidden = this.candidates.hidden = !reply?.steps.length;
    if (!reply?.steps.length) {
      this.stage.title.textContent = "Pick a written word";
      return this.stage.show(nothingToTranslate(reply ? this.text : ""));
    }
    const { source, target, picked, step, steer } = this.read(reply);
    const weights = step.weights[0][0];
    const rows = source.map((word) => ({
      ...word,
      score: jointScore(pick(word, steer.scores)),
      share: sum(pick(word, weights)),
      note: noteOf(word, weights, reply.values[0][0]),
    }));
    const shares = rows.map(({ share }) => share);
    const onPick = (/** @type {Word} */ word) => this.look({ step: word.tokens[0] });
    const manyHeads = modelOf(this.state, this.models).architecture !== "recurrent";
    const head = manyHeads && ` · ${headName(this.head)}`;
    show(this.stage.title, "Writing “", html("bdi", {}, target[picked].name), "”", head);
    const light = beams({
      source,
      target,
      shares,
      picked,
      width: this.stage.width,
      pair: this.state,
      onPick,
    });
    // The sliders below must not jump about while a drag rewrites the sentence.
    this.stage.element.style.minHeight = this.steered ? `${this.stage.element.offsetHeight}px` : "";
    this.stage.show(light, this.caption(), warningList(reply.warnings));
    show(
      this.foot,
      !this.stage.pin() && this.excerpt(reply, step.step),
      manyHeads && toggle("Steer all heads", this.state.all, (on) => this.steerAll(on)),
    );
    this.stages.draw({ ...steer, rows, blend: step.context[0][0] }, this.table.width);
    this.drawCandidates(reply, step);
  }

  /** What is written around a step, for when the picture has scrolled away. @param {Reply} reply @param {number} step */
  excerpt({ target }, step) {
    const word = wordsOf(target, target.text).find(({ tokens }) => tokens.includes(step));
    const spans = (word ? pick(word, target.spans) : []).filter((span) => span !== null);
    const [start, end] = [spans[0]?.[0] ?? target.text.length, spans.at(-1)?.[1] ?? target.text.length];
    const before = target.text.slice(0, start).replace(/^.+?(.{20})$/su, "…$1");
    const parts = [before, html("mark", {}, target.text.slice(start, end)), target.text.slice(end)];
    return html("p", { class: "excerpt", dir: directionOf(target.text, this.state.to) }, parts);
  }

  caption() {
    if (!this.steered)
      return html("span", {}, "Above, what the model writes: pick any word. Below, what it looks at.");
    const dir = directionOf(this.untouched, this.state.to);
    const undo = button("Undo my changes", () => this.steer({ prefix: [], steers: [] }), { class: "chip" });
    return html("span", {}, "Left alone, it writes: ", html("bdi", { dir }, this.untouched), " ", undo);
  }

  /** @param {Reply} reply @param {Reply["steps"][number]} step */
  drawCandidates(reply, step) {
    const choices = step.candidates.map(({ token, id, logprob }) => {
      const chance = Math.exp(logprob);
      const fill = html("i");
      fill.style.width = percent(chance);
      const onclick = () => this.force(reply, step.step, id);
      const attributes = {
        type: "button",
        "aria-pressed": id === step.id,
        "data-key": `candidate${id}`,
        onclick,
      };
      return html(
        "button",
        attributes,
        fill,
        html("bdi", {}, id === step.id ? pieceNames(reply.target.tokens)[step.step] : candidateName(token)),
        html("span", {}, percent(chance)),
      );
    });
    const top = html("div", { class: "card-top" }, html("h2", {}, "What it could write"));
    const hint = html(
      "p",
      { class: "hint" },
      "Given the blend. Press one to force it, and the model goes on from there.",
    );
    show(this.candidates, top, choices, hint);
  }
}

/** @param {import("./main.js").Page} page */
export function mountHighlighter(page) {
  const { root, models } = page;
  const lede =
    "It scores every source word, turns the scores into shares, and reads a blend. Drag a score and the real model writes the rest again.";
  const title = heading("Before each word, the model aims a light", lede);
  const usable = simplestFirst(models);
  if (usable.length === 0) {
    show(root, title, emptyNote(NO_MODEL));
    return () => {};
  }
  const view = new Highlighter(usable, page);
  /** @type {[string, () => void][]} */
  const examples = [
    ["The red car", () => view.restart({ text: EXAMPLES.en, from: "en", step: -1 })],
    [
      "Two colours: move the light from red to blue",
      () => view.restart({ text: TWO_COLOURS, from: "en", step: -1 }),
    ],
  ];
  show(
    root,
    title,
    view.form.element,
    suggestions(sourcesOf(usable).includes("en") ? examples : []),
    view.results,
  );
  view.load();
  return () => view.draw();
}
