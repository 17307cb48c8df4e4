// What the plane can show: a toy sentence, or a real head projected onto it.

import { daemon } from "./calls.js";
import { bestAlignedHead, chosenHead, headName, inspection, openingStep, prepare } from "./inspect.js";
import { dot, mean } from "./numbers.js";
import { pieceNames } from "./words.js";

/** @import { Model } from "../js/searchlight.js" */

/**
 * @typedef {object} Scene Coordinates are the plane's own, within ±REACH.
 * @property {string} title
 * @property {string} asker The word whose query is in the hand.
 * @property {string[]} words
 * @property {number[][]} keys
 * @property {number[]} query Where it starts.
 * @property {number} [scale] For a real head: what turns a dot product on the plane into the model's score.
 */

export const REACH = 3.3;

/** The keys sum to zero, and "mouse" is "cat" turned by a right angle. @type {Scene} */
export const TOY = {
  title: "“The tired cat on the mat chased a mouse”",
  asker: "chased",
  words: ["The", "tired", "cat", "on", "the", "mat", "chased", "a", "mouse"],
  keys: [
    [0.3, 1.1],
    [1.4, -0.15],
    [2, 1.6],
    [1.1, -1.5],
    [-0.4, -0.85],
    [-2.1, -0.7],
    [-0.1, -2.1],
    [-0.6, 0.6],
    [-1.6, 2],
  ],
  query: [2.7, 0.8],
};

export const PRESETS = [
  {
    name: "The verb reads its subject",
    query: TOY.query,
    dial: 0,
    lesson:
      "The query of “chased” points the way of “cat”, so “cat” casts the farthest shadow and the mix slides to it.",
  },
  {
    name: "The dial finds the object",
    query: TOY.query,
    dial: -90,
    lesson:
      "The query has not moved. The projection has turned the keys, and “mouse” wins. The values (diamonds) stay, so the mix goes to that of “mouse”.",
  },
  {
    name: "Flat",
    query: [0, 0],
    dial: 0,
    lesson:
      "A query of no length scores every key 0. The shares are equal, and the mix drops onto the crosshair.",
  },
  {
    name: "A long key beats a near one",
    query: [1.9, 0.3],
    dial: 0,
    lesson:
      "“tired” is the nearest key, in distance and in angle, yet “cat” wins: a dot product also rewards length.",
  },
];

/** @param {number[]} vector */
function unit(vector) {
  const length = Math.sqrt(dot(vector, vector)) || 1;
  return vector.map((value) => value / length);
}

/** The direction in which the vectors spread most, by power iteration. @param {number[][]} vectors */
function principal(vectors) {
  let direction = unit(vectors.reduce((a, b) => (dot(b, b) > dot(a, a) ? b : a)));
  for (let round = 0; round < 30; round++) {
    const along = vectors.map((vector) => dot(vector, direction));
    direction = unit(
      direction.map((_, i) =>
        dot(
          along,
          vectors.map((vector) => vector[i]),
        ),
      ),
    );
  }
  return direction;
}

/**
 * The plane holds the query, so each dot product, and so each share, stays the model's own.
 * Centring the keys moves all scores alike, which softmax ignores.
 * @param {number[]} query @param {number[][]} keys @param {number} scoreScale
 */
function project(query, keys, scoreScale) {
  const centre = query.map((_, i) => mean(keys.map((key) => key[i])));
  const centred = keys.map((key) => key.map((value, i) => value - centre[i]));
  const across = unit(query);
  const xs = centred.map((key) => dot(key, across));
  const up = principal(centred.map((key, k) => key.map((value, i) => value - xs[k] * across[i])));
  const points = centred.map((key, k) => [xs[k], dot(key, up)]);
  const keyUnit = Math.max(...points.map(([x, y]) => Math.hypot(x, y))) / 2.8 || 1;
  const queryLength = 2.6;
  return {
    keys: points.map((point) => point.map((value) => value / keyUnit)),
    query: [queryLength, 0],
    scale: (scoreScale * keyUnit * dot(query, across)) / queryLength,
  };
}

/** A scene for each step of a real head, and the step to open on. Undefined if there are no steps.
 * @param {import("./subject.js").Subject & {head: string}} subject @param {Model[]} models @param {AbortSignal} signal */
export async function realHead(subject, models, signal) {
  const model = await prepare(subject, models, signal);
  const scale = model.score_scale;
  if (scale === null) throw new Error(`The scores of ${model.id} are not dot products.`);
  const head = chosenHead(subject.head, model) ?? (await bestAlignedHead(subject, model, signal));
  const reply = await daemon.attention(
    {
      ...inspection(subject),
      layers: [head.layer],
      heads: [head.head],
      include: ["weights", "query", "keys"],
    },
    { signal },
  );
  if (reply.steps.length === 0) return undefined;
  const written = pieceNames(reply.target.tokens);
  const which = model.layers * model.heads > 1 ? `${model.id}, ${headName(head)}` : model.id;
  /** @type {(step: number) => Scene} */
  const sceneAt = (step) => ({
    title: `${which}: ${model.head_size} dimensions projected onto 2`,
    asker: written[step],
    words: pieceNames(reply.source.tokens),
    ...project(reply.steps[step].query[0][0], reply.keys[0][0], scale),
  });
  return { sceneAt, written, opening: openingStep(reply, subject.text) };
}
