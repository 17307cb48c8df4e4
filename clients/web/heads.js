// The Heads view: every layer and head at once, one of them open, and any of them switched off.

import { writeState } from "./address.js";
import { Calls, daemon } from "./calls.js";
import { withChanges } from "./changes.js";
import {
  button,
  emptyNote,
  Figure,
  heading,
  nothingToTranslate,
  segments,
  suggestions,
  toggle,
  warningList,
} from "./controls.js";
import { directionOf } from "./direction.js";
import { html, show } from "./dom.js";
import { headGrid } from "./headgrid.js";
import { heatmap, leastWidth } from "./heatmap.js";
import { bestAlignedHead, inspection, NO_MODEL, prepare, replay, transformersFirst } from "./inspect.js";
import { decimal, entropy, mean, range } from "./numbers.js";
import { modelOf, openSubject } from "./subject.js";
import { SubjectForm } from "./subjectform.js";
import { pieceNames } from "./words.js";

/** @import { AttentionKind, Edit, Inspection, InspectRequest, Model, Side } from "../js/searchlight.js" */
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
 * @property {number[][]} [importance] [layer][head], when the heads are sorted by it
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
    const [rows, columns] = [reply.target.tokens, reply.source.tokens].map(pieceNames);
    const matrices = byHead(reply.steps.map((step) => step.weights));
    const entropies = byHead(reply.steps.map((step) => step.entropy)).map((heads) => heads.map(mean));
    return { kind, reply, rows, columns, matrices, entropies };
  }
  if (kind === "encoder") {
    const reply = await daemon.attention({ ...request, include: ["encoder_weights"] }, { signal });
    const [tokens, matrices] = [pieceNames(reply.source.tokens), reply.encoder_weights];
    return { kind, reply, rows: tokens, columns: tokens, matrices, entropies: entropiesOf(matrices) };
  }
  const reply = await daemon.attention({ ...request, include: ["decoder_weights"] }, { signal });
  const inputs = pieceNames(reply.steps.map((step) => step.input));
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

/** @param {Model} model @returns {AttentionKind[]} */
function kindsOf(model) {
  if (model.architecture === "recurrent") return ["cross"];
  return model.has_decoder_self_attention ? ["cross", "encoder", "decoder"] : ["cross", "encoder"];
}

class Heads {
  /** @type {Maps | undefined} */
  maps;
  /** What the model writes with every head on; undefined until it is known for this text. @type {Side | undefined} */
  untouched;
  /** Of that run. Each kind costs a pass for every head. @type {Partial<Record<AttentionKind, number[][]>>} */
  importance = {};
  grid = new Figure("heads", "Every head");
  detail = new Figure("head", "");
  ideas = html("div");
  switches = html("div", { class: "switches" });
  versions = html("div", { class: "versions", "aria-live": "polite" });
  outcome = html("div", { class: "card outcome" }, this.switches, this.versions);
  results = html("div", { class: "head-results" }, this.outcome, this.grid.element, this.detail.element);

  /** @param {Model[]} models @param {import("./main.js").Page} page */
  constructor(models, { models: served, closed }) {
    this.models = models;
    this.calls = new Calls(closed);
    const fresh = { off: /** @type {string[]} */ ([]), layer: -1, head: -1 };
    const { state, remark } = openSubject(models, served, { kind: "cross", sorted: false, ...fresh }, [
      "off",
      "layer",
      "head",
    ]);
    this.state = state;
    const changed = (/** @type {number} */ delayMs) => {
      const changes = model === state.model ? {} : fresh;
      model = state.model;
      this.untouched = undefined;
      this.importance = {};
      this.load(changes, delayMs);
    };
    this.form = new SubjectForm({ subject: state, models, closed, remark, changed });
    let { model } = state;
    this.detail.caption.ariaLive = "polite";
  }

  /** @param {Partial<Heads["state"]>} changes */
  load(changes, delayMs = 0) {
    const state = Object.assign(this.state, changes);
    this.drawOptions();
    writeState("heads", state);
    this.calls.replace(async (signal) => {
      let maps;
      try {
        if (state.text.trim()) maps = await this.fetch(signal);
      } finally {
        if (!signal.aborted) {
          this.maps = maps;
          this.draw();
          if (changes.off?.length) this.outcome.scrollIntoView({ block: "nearest" });
        }
      }
    }, delayMs);
  }

  get kind() {
    return kindsOf(modelOf(this.state, this.models)).find((kind) => kind === this.state.kind) ?? "cross";
  }

  /** @param {AbortSignal} signal */
  async fetch(signal) {
    const request = inspection(this.state);
    const model = await prepare(this.state, this.models, signal);
    this.drawOptions();
    if (this.state.layer < 0) Object.assign(this.state, await bestAlignedHead(this.state, model, signal));
    const edits = ablations(this.state.off);
    const maps = await fetchMaps(this.kind, { ...request, decimals: 4, edits }, signal);
    this.untouched ??= (
      edits ? await daemon.attention({ ...request, include: [] }, { signal }) : maps.reply
    ).target;
    if (!this.state.sorted || maps.reply.steps.length === 0) return maps;
    const ranking = { ...replay(this.state, this.untouched), attention: [maps.kind] };
    this.importance[maps.kind] ??= (await daemon.heads(ranking, { signal }))[maps.kind]?.importance;
    return { ...maps, importance: this.importance[maps.kind] };
  }

  /** One head alone is seldom missed, so these switch off more. @param {Model} model */
  drawIdeas({ architecture, layers, heads, encoder_heads }) {
    this.ideas.hidden = architecture === "recurrent";
    if (layers === null || heads === null || encoder_heads === null) return show(this.ideas);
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
    show(this.ideas, suggestions(ideas));
  }

  drawOptions() {
    const model = modelOf(this.state, this.models);
    const kinds = kindsOf(model).map((kind) => [kind, kind[0].toUpperCase() + kind.slice(1)]);
    show(
      this.form.extras,
      kinds.length > 1 && segments("Attention", kinds, this.kind, (kind) => this.load({ kind })),
      kinds.length > 1 && toggle("Sort by importance", this.state.sorted, (sorted) => this.load({ sorted })),
    );
    this.drawIdeas(model);
  }

  draw() {
    const { maps, state } = this;
    writeState("heads", state);
    this.outcome.hidden = this.detail.element.hidden = !maps?.reply.steps.length;
    if (!maps?.reply.steps.length) return this.grid.show(nothingToTranslate(maps ? state.text : ""));
    const tiles = maps.matrices.map((heads, layer) =>
      heads.map((matrix, head) => {
        const off = state.off.includes(switchName(maps.kind, { layer, head }));
        return {
          layer,
          head,
          matrix,
          off,
          entropy: maps.entropies[layer][head],
          importance: maps.importance?.[layer][head],
        };
      }),
    );
    const open = tiles[state.layer]?.[state.head] ?? tiles[0][0];
    const onOpen = (/** @type {Head} */ { layer, head }) => {
      Object.assign(state, { layer, head });
      this.draw();
      for (const card of [this.detail.element, this.outcome]) card.scrollIntoView({ block: "nearest" });
    };
    this.drawDetail(maps, open);
    const grid = headGrid({ tiles, columns: maps.columns.length, open, width: this.grid.width, onOpen });
    const single = tiles.flat().length === 1 && " This model has one head; a transformer has dozens.";
    this.grid.show(
      grid,
      maps.importance
        ? "Under each head, the log-probability that a written token loses without it, and its layer and number."
        : "Under each head, its mean entropy in bits: low is a sharp gaze, high a diffuse one.",
      single,
    );
    this.drawSwitches(maps.kind, open, tiles[open.layer]);
    this.drawOutcome(maps.reply);
    this.results.style.setProperty("--outcome-height", `${this.outcome.offsetHeight}px`);
  }

  /** @param {Maps} maps @param {Tile} open */
  drawDetail({ kind, rows, columns }, open) {
    const name = `Layer ${open.layer}, head ${open.head}`;
    this.detail.title.textContent = `${name} · ${open.off ? "off" : `${decimal(open.entropy, 2)} bits`}`;
    this.detail.makeRoom(leastWidth(rows, columns));
    const map = heatmap({
      name,
      rows,
      columns,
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
      this.state.off.length > 0 && button("Switch all on", () => this.load({ off: [] }), { class: "plain" }),
    );
  }

  /** @param {Inspection} reply */
  drawOutcome({ target, warnings }) {
    const { length } = this.state.off;
    const untouched = (this.untouched ?? target).text;
    const dir = directionOf(untouched, this.state.to);
    /** @type {(name: string, text: import("./dom.js").Child[]) => HTMLElement[]} */
    const entry = (name, text) => [html("h2", {}, name), html("p", { class: "output", dir }, text)];
    const [before, after] = withChanges(untouched, target.text);
    const same = target.text === untouched && html("bdi", { class: "hint" }, "No change. Switch off more.");
    show(
      this.versions,
      entry("All heads on", before),
      length > 0 && entry(`${length} ${length === 1 ? "head" : "heads"} off`, same ? [same] : after),
      warningList(warnings),
    );
  }
}

/** @param {import("./main.js").Page} page */
export function mountHeads(page) {
  const { root, models } = page;
  const lede =
    "Each head has its own way of looking. Open one, then switch it off and see what the translation loses.";
  const title = heading("A transformer aims many lights at once", lede);
  const usable = transformersFirst(models);
  if (usable.length === 0) {
    show(root, title, emptyNote(NO_MODEL));
    return () => {};
  }
  const view = new Heads(usable, page);
  show(root, title, view.form.element, view.ideas, view.results);
  view.load({});
  return () => view.draw();
}
