// Summing up and writing out the daemon's numbers.

/** @param {number[]} values */
export const sum = (values) => values.reduce((total, value) => total + value, 0);

/** @param {number[]} values */
export const mean = (values) => sum(values) / values.length;

/** @param {number[]} a @param {number[]} b */
export const dot = (a, b) => a.reduce((total, value, i) => total + value * b[i], 0);

/** The index of the largest. @param {number[]} values */
export const argmax = (values) => values.reduce((best, value, i) => (value > values[best] ? i : best), 0);

/** @param {number} count */
export const range = (count) => Array.from({ length: count }, (_, i) => i);

/** @param {number} value @param {number} decimals */
export const round = (value, decimals) => Number(value.toFixed(decimals));

/** The one score that would win as large a share as these do together. @param {number[]} scores */
export function jointScore(scores) {
  const top = Math.max(...scores);
  return top + Math.log(sum(scores.map((score) => Math.exp(score - top))));
}

/** In bits. @param {number[]} weights */
export const entropy = (weights) =>
  sum(weights.map((weight) => (weight > 0 ? -weight * Math.log2(weight) : 0)));

/** @param {number} share */
export const percent = (share) => `${Math.round(share * 100)}%`;

/** With a true minus sign, and none on zero. @param {number} value */
export const decimal = (value, decimals = 1) => round(value, decimals).toFixed(decimals).replace("-", "−");
