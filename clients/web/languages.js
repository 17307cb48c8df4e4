// The languages and directions that a list of models offers.

/** @import { Model } from "../js/searchlight.js" */
/** @typedef {{from: string, to: string}} Pair */

export const DETECT = "auto";
export const PIVOT = "en";

const names = new Intl.DisplayNames(["en"], { type: "language", languageDisplay: "standard" });

/** @param {string} code */
export function languageName(code) {
  try {
    return names.of(code.replace("_", "-")) ?? code;
  } catch {
    return code; // A model's own code need not be a language tag.
  }
}

/** @param {Model} model @param {string} code */
const expand = (model, code) => (code === "*" ? (model.languages ?? []) : [code]);

/** @param {Model[]} models */
export function sourcesOf(models) {
  return [
    ...new Set(models.flatMap((model) => model.directions.flatMap(({ source }) => expand(model, source)))),
  ];
}

/** What one model alone can make of `from`. @param {Model[]} models @param {string} from */
export function directTargets(models, from) {
  const targets = models.flatMap((model) =>
    model.directions
      .filter(({ source }) => from === DETECT || expand(model, source).includes(from))
      .flatMap(({ target }) => expand(model, target)),
  );
  return [...new Set(targets)].filter((to) => to !== from);
}

/** What `from` reaches only through English. @param {Model[]} models @param {string} from */
export function pivotedTargets(models, from) {
  const direct = directTargets(models, from);
  if (!direct.includes(PIVOT)) return [];
  return directTargets(models, PIVOT).filter((to) => to !== from && !direct.includes(to));
}

/** A model without directions, such as a summariser, goes with the empty pair. @param {Model} model @param {Pair} pair */
export function offers(model, { from, to }) {
  if (model.directions.length === 0) return to === "";
  return from !== DETECT && directTargets([model], from).includes(to);
}
