// From a sentence's review to what a reader should look at, and why.

import { percent } from "./numbers.js";

/** @import { Sentence, Span } from "../js/searchlight.js" */
/** @import { Mark } from "./marks.js" */
/** @typedef {{look: string, reason: string, source: Span | null, target: Span | null}} Doubt */

const MARKED_RISK = 0.4; // Risks are calibrated, so most faulty words stay well below 1.

/** @param {Span} span @param {Span | null} other */
const overlaps = (span, other) => other !== null && span[0] < other[1] && other[0] < span[1];

/** Findings first, then the risky words that they do not explain. @param {Sentence} sentence @returns {Doubt[]} */
export function doubtsOf({ review, alignment }) {
  if (!review) return [];
  const found = review.findings.map(({ detail, source_span, target_span }) => ({
    look: source_span && target_span ? "changed" : source_span ? "missing" : "invented",
    reason: detail,
    source: source_span,
    target: target_span,
  }));
  /** @param {"source" | "target"} side */
  const risky = (side) =>
    review[`${side}_words`].flatMap(({ span, risk }) =>
      risk !== null && risk >= MARKED_RISK && !found.some((doubt) => overlaps(span, doubt[side]))
        ? { span, chance: percent(risk) }
        : [],
    );
  const missing = risky("source").map(({ span, chance }) => ({
    look: "missing",
    reason: `seems to be left out of the translation (risk ${chance})`,
    source: span,
    target: null,
  }));
  const wrong = risky("target").map(({ span, chance }) => {
    const link = alignment?.links.find(({ target_span }) => overlaps(span, target_span));
    const reason = link ? `is a doubtful translation of “${link.source}”` : "has no partner in the source";
    return {
      look: link ? "doubtful" : "invented",
      reason: `${reason} (risk ${chance})`,
      source: null,
      target: span,
    };
  });
  return [...found, ...missing, ...wrong];
}

/** @param {Doubt[]} doubts @param {"source" | "target"} side @returns {Mark[]} */
export function marksOn(doubts, side) {
  return doubts.flatMap(({ look, reason, [side]: span }) => (span ? { span, look, reason } : []));
}
