// What the views that open up a single sentence ask of the daemon.

import { daemon } from "./calls.js";
import { select } from "./controls.js";
import { argmax, dot, range, sum } from "./numbers.js";
import { modelOf, requestFor } from "./subject.js";
import { pick, wordsOf } from "./words.js";

/** @import { Inspection, Model, Side } from "../js/searchlight.js" */
/** @import { Subject } from "./subject.js" */
/** @typedef {{[Field in keyof Model]-?: Field extends "score_scale" ? Model[Field] : NonNullable<Model[Field]>}} Loaded */
/** @typedef {{layer: number, head: number}} Head */

const MOST_TOKENS = 128;

export const NO_MODEL =
  "None of the served models has attention. Start the daemon with lstm-en-fr to use this view.";

/** Until a model is loaded, its entry may not tell. @param {Model[]} models */
const withAttention = (models) => models.filter((model) => model.has_attention !== false);

/** The models with attention, the bundled one first: it has a single head. @param {Model[]} models */
export function simplestFirst(models) {
  const rank = (/** @type {Model} */ model) => (model.id === "lstm-en-fr" ? 0 : 1);
  return withAttention(models).sort((a, b) => rank(a) - rank(b));
}

/** The models with attention, those with many heads first. @param {Model[]} models */
export function transformersFirst(models) {
  const rank = (/** @type {Model} */ model) => Number(model.architecture === "recurrent");
  return withAttention(models).sort((a, b) => rank(a) - rank(b));
}

/** Greedy, so that each step writes its best candidate. @param {Subject} subject */
export function inspection(subject) {
  return { ...requestFor(subject), beam_size: 1, guards: true };
}

/** The same run again, for another route. @param {Subject} subject @param {Side} target */
export function replay(subject, target) {
  return { ...requestFor(subject), target_ids: target.ids, guards: true };
}

/** Every head's numbers grow with the square of the length. @param {Subject} subject @param {AbortSignal} signal */
async function checkLength(subject, signal) {
  const { source } = await daemon.tokenize(requestFor(subject), { signal });
  if (source.tokens.length <= MOST_TOKENS) return;
  throw new Error(
    `This view draws up to ${MOST_TOKENS} tokens, and the text has ${source.tokens.length}. Shorten it, or use Translate.`,
  );
}

/** The subject's model with all its sizes, once the text is known to be short enough.
 * @param {Subject} subject @param {Model[]} models @param {AbortSignal} signal */
export async function prepare(subject, models, signal) {
  const model = modelOf(subject, models);
  await checkLength(subject, signal); // This loads the model.
  if (model.layers === null) Object.assign(model, modelOf(subject, await daemon.models({ signal })));
  if (model.layers === null) throw new Error(`${model.id} had to give way to other models. Try again.`);
  if (!model.has_attention) throw new Error(`${model.id} has no attention to draw.`);
  return /** @type {Loaded} */ (model);
}

/** The head whose own, unshifted weights agree best with the daemon's alignment of the same run.
 * @param {Subject} subject @param {Loaded} model @param {AbortSignal} signal @returns {Promise<Head>} */
export async function bestAlignedHead(subject, model, signal) {
  const heads = allHeads(model);
  if (heads.length === 1) return heads[0];
  const request = inspection(subject);
  const { steps, source, target } = await daemon.attention(
    { ...request, include: ["weights"], decimals: 3 },
    { signal },
  );
  if (steps.length === 0) return heads[0];
  const { alignment } = await daemon.align(replay(subject, target), { signal });
  // Many heads rest on the end mark, which aligns with nothing.
  const matrix = (alignment?.matrix ?? []).map((row) =>
    row.map((weight, s) => (source.spans[s] ? weight : 0)),
  );
  const agreement = ({ layer, head } = heads[0]) =>
    sum(steps.map((step, t) => dot(matrix[t] ?? [], step.weights[layer][head])));
  return heads[argmax(heads.map(agreement))];
}

/** @param {Model} model */
function allHeads(model) {
  return range(model.layers ?? 0).flatMap((layer) =>
    range(model.heads ?? 0).map((head) => ({ layer, head })),
  );
}

/** @param {Head} head */
export const headName = ({ layer, head }) => `layer ${layer}, head ${head}`;

/** The head that "LAYER.HEAD" names, if the model has it. @param {string} choice @param {Model} model */
export function chosenHead(choice, model) {
  return allHeads(model).find(({ layer, head }) => choice === `${layer}.${head}`);
}

/** @param {Model} model @param {string} choice @param {(choice: string) => void} choose */
export function headMenu(model, choice, choose) {
  const heads = allHeads(model).map((head) => [`${head.layer}.${head.head}`, headName(head)]);
  return heads.length > 1 && select("Head", [["", "Best aligned"], ...heads], choice, choose);
}

/** The step to open on: "rouge", or else the word that looks hardest at one source word.
 * @param {Inspection<"weights">} reply Of one head. @param {string} text */
export function openingStep({ source, target, steps }, text) {
  const written = wordsOf(target, target.text).filter((word) => !word.added);
  const read = wordsOf(source, text).filter((word) => !word.added && word.text.length > 2);
  const sharpness = written.map((word) =>
    Math.max(0, ...read.map((own) => sum(pick(own, steps[word.tokens[0]].weights[0][0])))),
  );
  return (written.find((word) => word.text === "rouge") ?? written[argmax(sharpness)])?.tokens[0] ?? 0;
}
