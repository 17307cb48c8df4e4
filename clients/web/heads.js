// The Heads view: every layer and head at once, one of them open, and any of them switched off.

import { readState, writeState } from "./address.js";
import { Calls, daemon } from "./calls.js";
import { button, emptyNote, Figure, heading, suggestions, warningList } from "./controls.js";
import { html, show } from "./dom.js";
import { headGrid } from "./headgrid.js";
import { heatmap } from "./heatmap.js";
import { bestAlignedHead, checkLength, inspection, NO_MODEL } from "./inspect.js";
import { decimal, entropy, mean, range } from "./numbers.js";
import { example, isLoaded, settle, subjectForm } from "./subject.js";
import { pieceTexts } from "./words.js";

/** @import { AttentionKind, Edit, Inspection, InspectRequest, Model } from "../js/searchlight.js" */
/** @import { Tile } from "./headgrid.js" */
/** @import { Head } from "./inspect.js" */

/**
 * @typedef {object} Maps One kind of attention.
 * @property {AttentionKind} kind
 * @property {Inspection} reply
 * @property {string[]} rows
 * @property {string[]} columns
 * @property {number[][][][]} matrices [layer][head][row][column]
 * @property {number[][]} entropies [layer][head]
 */

/** @type {Record<AttentionKind, string>} */
const KINDS = {
  cross: "Each written token (row) looks at the source (columns).",
  encoder: "Each source token (row) looks at the whole source (columns).",
  decoder: "Each token that the decoder reads (row) looks at those so far (columns).",
};

/** From [step][layer][head] to [layer][head][step]. @template T @param {T[][][]} steps */
function byHead(steps) {
  return (steps[0] ?? []).map((heads, layer) =>
    heads.map((_, head) => steps.map((step) => step[layer][head])),
  );
}

/** The API gives the entropy of cross-attention only. @param {number[][][][]} matrices */
function entropiesOf(matrices) {
  return matrices.map((heads) => heads.map((matrix) => mean(matrix.map(entropy))));
}

/** @param {AttentionKind} kind @param {InspectRequest<never>} request @param {AbortSignal} signal @returns {Promise<Maps>} */
async function fetchMaps(kind, request, signal) {
  if (kind === "cross") {
    const reply = await daemon.attention({ ...request, include: ["weights", "entropy"] }, { signal });
    const matrices = byHead(reply.steps.map((step) => step.weights));
    const entropies = byHead(reply.steps.map((step) => step.entropy)).map((heads) => heads.map(mean));
    return { kind, reply, rows: reply.target.tokens, columns: reply.source.tokens, matrices, entropies };
  }
  if (kind === "encoder") {
    const reply = await daemon.attention({ ...request, include: ["encoder_weights"] }, { signal });
    const [tokens, matrices] = [reply.source.tokens, reply.encoder_weights];
    return { kind, reply, rows: tokens, columns: tokens, matrices, entropies: entropiesOf(matrices) };
  }
  const reply = await daemon.attention({ ...request, include: ["decoder_weights"] }, { signal });
  const inputs = reply.steps.map((step) => step.input);
  const matrices = byHead(reply.steps.map((step) => step.decoder_weights));
  return { kind, reply, rows: inputs, columns: inputs, matrices, entropies: entropiesOf(matrices) };
}

/** @param {string} kind @param {Head} head */
const switchName = (kind, { layer, head }) => `${kind}.${layer}.${head}`;

/** One edit for each layer that has heads switched off. @param {string[]} off */
function ablations(off) {
  /** @type {Map<string, Edit>} */
  const edits = new Map();
  for (const [kind, layer, head] of off.map((name) => String(name).split("."))) {
    const attention = kind === "encoder" || kind === "decoder" ? kind : undefined;
    const edit = edits.get(kind + layer) ?? { ablate: true, attention, layers: [Number(layer)], heads: [] };
    edit.heads?.push(Number(head));
    edits.set(kind + layer, edit);
  }
  return edits.size > 0 ? [...edits.values()] : undefined;
}

/** The text, with the words that `other` lacks marked. @param {string} text @param {string} other */
function withChanges(text, other) {
  const known = new Set(other.split(/\s+/));
  return text.split(/(\s+)/).map((part) => (!part.trim() || known.has(part) ? part : html("mark", {}, part)));
}

class Heads {
  /** @type {Maps | undefined} */
  maps;
  /** What the model writes with every head on; undefined until it is known for this text. @type {string | undefined} */
  untouched;
  grid = new Figure("heads", "Every head");
  detail = new Figure("head", "");
  ideas = html("div");
  switches = html("div", { class: "chips" });
  outcome = html("div", { class: "card outcome", "aria-live": "polite" });
  results = html("div", { class: "head-results" }, this.outcome, this.grid.element, this.detail.element);

  /** @param {Model[]} models @param {AbortSignal} closed */
  constructor(models, closed) {
    this.models = models;
    this.calls = new Calls(closed);
    this.state = readState({
      ...example(models),
      kind: "cross",
      layer: -1,
      head: -1,
      off: /** @type {string[]} */ ([]),
    });
    const fresh = { off: [], layer: -1, head: -1 };
    if (!isLoaded(this.state, models)) Object.assign(this.state, fresh);
    let model = settle(this.state, models).id;
    this.form = subjectForm(this.state, models, (delayMs) => {
      const changes = model === this.state.model ? {} : fresh;
      model = this.state.model;
      this.untouched = undefined;
      this.load(changes, delayMs);
    });
    this.detail.body.before(this.switches);
    this.detail.caption.ariaLive = "polite";
  }

  /** @param {Partial<Heads["state"]>} changes */
  load(changes, delayMs = 0) {
    const state = Object.assign(this.state, changes);
    const model = settle(state, this.models);
    const kinds = /** @type {AttentionKind[]} */ (
      model.architecture === "recurrent" ? ["cross"] : Object.keys(KINDS)
    );
    const kind = kinds.find((own) => own === state.kind) ?? "cross";
    state.kind = kind;
    this.drawKinds(kinds);
    this.drawIdeas(model);
    writeState("heads", state);
    this.calls.replace(async (signal) => {
      let maps;
      try {
        if (state.text.trim()) maps = await this.fetch(kind, model, signal);
      } finally {
        if (!signal.aborted) {
          this.maps = maps;
          this.draw();
        }
      }
    }, delayMs);
  }

  /** @param {AttentionKind} kind @param {Model} model @param {AbortSignal} signal */
  async fetch(kind, model, signal) {
    const request = inspection(this.state);
    if (this.untouched === undefined) await checkLength(this.state, signal);
    if (this.state.layer < 0) Object.assign(this.state, await bestAlignedHead(this.state, model, signal));
    const edits = ablations(this.state.off);
    const maps = await fetchMaps(kind, { ...request, decimals: 4, edits }, signal);
    this.untouched ??= (
      edits ? await daemon.attention({ ...request, include: [] }, { signal }) : maps.reply
    ).target.text;
    return maps;
  }

  /** One head alone is seldom missed, so these switch off more. @param {Model} model */
  drawIdeas({ architecture, layers, heads, encoder_heads }) {
    /** @type {(kind: AttentionKind, chosen: number[], count: number) => () => void} */
    const without = (kind, chosen, count) => () => {
      const off = chosen.flatMap((layer) => range(count).map((head) => switchName(kind, { layer, head })));
      this.load({ kind, off, layer: chosen[0], head: 0 });
    };
    /** @type {[string, () => void][]} */
    const ideas = [
      ["Without the encoder's first layer", without("encoder", [0], encoder_heads)],
      ["Without the later half of cross-attention", without("cross", range(layers).slice(layers / 2), heads)],
    ];
    this.ideas.hidden = architecture === "recurrent";
    show(this.ideas, suggestions(ideas));
  }

  /** @param {AttentionKind[]} kinds */
  drawKinds(kinds) {
    const buttons = kinds.map((kind) =>
      button(kind[0].toUpperCase() + kind.slice(1), () => this.load({ kind }), {
        "aria-pressed": kind === this.state.kind,
      }),
    );
    const group = html("div", { class: "segments", role: "group", "aria-label": "Attention" }, buttons);
    show(this.form.extras, kinds.length > 1 && html("div", { class: "field" }, "Attention", group));
  }

  draw() {
    const { maps, state } = this;
    writeState("heads", state);
    this.outcome.hidden = this.detail.element.hidden = !maps?.reply.steps.length;
    if (!maps?.reply.steps.length)
      return this.grid.show(emptyNote("Type a sentence for the model to translate."));
    const tiles = maps.matrices.map((heads, layer) =>
      heads.map((matrix, head) => {
        const off = state.off.includes(switchName(maps.kind, { layer, head }));
        return { layer, head, matrix, off, entropy: maps.entropies[layer][head] };
      }),
    );
    const open = tiles[state.layer]?.[state.head] ?? tiles[0][0];
    const onOpen = (/** @type {Head} */ { layer, head }) => {
      Object.assign(state, { layer, head });
      this.draw();
      this.detail.element.scrollIntoView({ block: "nearest" });
    };
    const grid = headGrid({ tiles, columns: maps.columns.length, open, width: this.grid.width, onOpen });
    const single = tiles.flat().length === 1 && " This model has one head; a transformer has dozens.";
    this.grid.show(
      grid,
      "Under each head, its mean entropy in bits: low is a sharp gaze, high a diffuse one.",
      single,
    );
    this.drawDetail(maps, open);
    this.drawSwitches(maps.kind, open, tiles[open.layer]);
    this.drawOutcome(maps.reply);
  }

  /** @param {Maps} maps @param {Tile} open */
  drawDetail({ kind, rows, columns }, open) {
    const name = `Layer ${open.layer}, head ${open.head}`;
    this.detail.title.textContent = `${name} · ${open.off ? "off" : `${decimal(open.entropy, 2)} bits`}`;
    const map = heatmap({
      name,
      rows: pieceTexts(rows),
      columns: pieceTexts(columns),
      matrix: open.matrix,
      width: this.detail.width,
      onPoint: (_row, _column, reading) => show(this.detail.caption, reading),
    });
    this.detail.show(map.element, KINDS[kind]);
  }

  /** @param {AttentionKind} kind @param {Tile} open @param {Tile[]} layer */
  drawSwitches(kind, open, layer) {
    /** @type {(what: string, tiles: Tile[], look: string) => HTMLElement} */
    const flip = (what, tiles, look) => {
      const names = tiles.map((tile) => switchName(kind, tile));
      const isOff = tiles.every((tile) => tile.off);
      const press = () => {
        const others = this.state.off.filter((name) => !names.includes(name));
        this.load({ off: isOff ? others : [...others, ...names] });
      };
      return button(`Switch ${what} ${isOff ? "on" : "off"}`, press, { class: look, "data-key": what });
    };
    show(
      this.switches,
      flip("this head", [open], "primary"),
      layer.length > 1 && flip("its layer", layer, "plain"),
    );
  }

  /** @param {Inspection} reply */
  drawOutcome({ target, warnings }) {
    const { length } = this.state.off;
    const before = this.untouched ?? target.text;
    /** @type {(name: string, text: import("./dom.js").Child[]) => HTMLElement[]} */
    const entry = (name, text) => [html("h2", {}, name), html("p", { class: "output", dir: "auto" }, text)];
    const changed = target.text !== before;
    const after = changed
      ? withChanges(target.text, before)
      : [html("span", { class: "hint" }, "No change. Switch off more.")];
    const restore = button("Switch all on", () => this.load({ off: [] }), { class: "chip" });
    show(
      this.outcome,
      entry("All heads on", [before]),
      length > 0 && [...entry(`${length} ${length === 1 ? "head" : "heads"} off`, after), restore],
      warningList(warnings),
    );
  }
}

/** @param {import("./main.js").Page} page */
export function mountHeads({ root, models, closed }) {
  const lede =
    "Each head has its own way of looking. Open one, then switch it off and see what the translation loses.";
  const title = heading("A transformer aims many lights at once", lede);
  const usable = models.filter((model) => model.has_attention);
  usable.sort((a, b) => Number(b.heads > 1) - Number(a.heads > 1));
  if (usable.length === 0) {
    show(root, title, emptyNote(NO_MODEL));
    return () => {};
  }
  const view = new Heads(usable, closed);
  show(root, title, view.form.element, view.ideas, view.results);
  view.load({});
  return () => view.draw();
}
