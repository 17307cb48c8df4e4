// Text with some of its spans marked.

import { html } from "./dom.js";

/** @import { Span } from "../js/searchlight.js" */
/** @typedef {{span: Span, look: string, reason?: string}} Mark */

/** Marks may overlap, so the text is cut wherever one starts or ends.
 * @param {string} text @param {number} start Where it stands in what the spans index. @param {Mark[]} marks */
export function marked(text, start, marks) {
  const edges = marks.flatMap(({ span }) => span).filter((at) => at > start && at < start + text.length);
  const cuts = [...new Set([start, ...edges, start + text.length])].sort((a, b) => a - b);
  return cuts.slice(1).map((to, i) => {
    const piece = text.slice(cuts[i] - start, to - start);
    const over = marks.filter(({ span }) => span[0] <= cuts[i] && to <= span[1]);
    const title = over.flatMap(({ reason }) => reason ?? []).join("\n") || undefined;
    return over.length > 0
      ? html("span", { class: over.map(({ look }) => look).join(" "), title }, piece)
      : piece;
  });
}
