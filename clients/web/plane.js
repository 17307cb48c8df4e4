// The Query and keys view: attention in two dimensions, computed by /v1/attend as the query is dragged.

import { writeState } from "./address.js";
import { Calls, daemon } from "./calls.js";
import { button, Figure, heading, nothingToTranslate, select, toggle } from "./controls.js";
import { dial } from "./dial.js";
import { html, show, svg } from "./dom.js";
import { bar, fitted, label, line, picture } from "./drawing.js";
import { headMenu, simplestFirst } from "./inspect.js";
import { argmax, decimal, percent } from "./numbers.js";
import { legend, PlanePicture } from "./planepicture.js";
import { PRESETS, realHead, TOY } from "./scenes.js";
import { modelOf, openSubject } from "./subject.js";
import { SubjectForm } from "./subjectform.js";
import { widthDemo } from "./widths.js";

/** @import { Model } from "../js/searchlight.js" */
/** @import { Moment } from "./planepicture.js" */

const FREE_PLAY =
  "Lengthen the query to sharpen the gaze, shorten it to flatten it, and turn it to choose another word.";
const NO_REAL_HEAD =
  "This link is for a real head, but no served model scores by dot products. The toy sentence is shown.";
const PROJECTED =
  "A projection: the plane holds the real query and the keys' widest spread, so the shares are the model's own. Scores are centred, and the ring mixes these keys, not the head's values.";

/** @param {number} degrees */
function rotation(degrees) {
  const [cos, sin] = [Math.cos, Math.sin].map((part) => part((degrees * Math.PI) / 180));
  return [
    [cos, -sin],
    [sin, cos],
  ];
}

/** @param {Moment} moment @param {number} width */
function shareTable({ scene, reply }, width) {
  const pitch = scene.words.length > 12 ? 21 : 31;
  const [score, shares, track] = [128, 144, width - 144 - 46];
  const rows = scene.words.map((word, i) => {
    const y = 36 + i * pitch;
    const look = reply.weights[i] > 0.3 && i === argmax(reply.weights) ? "strong" : "";
    return svg(
      "g",
      { class: "row" },
      label(fitted(word, 14, 80), 0, y, { class: look }),
      label(decimal(reply.scores[i]), score, y, { class: "end muted score" }),
      bar(shares, y, track, reply.weights[i]),
      label(percent(reply.weights[i]), width, y, { class: `end share ${look}` }),
    );
  });
  const small = { class: "muted", "font-size": 12 };
  const titles = [
    label("key", 0, 10, small),
    label("score", score, 10, { ...small, class: "muted end" }),
    label("share", shares, 10, small),
  ];
  const y = 50 + rows.length * pitch;
  const most = Math.log2(rows.length);
  const gauge = [
    line([0, y - 20], [width, y - 20], { class: "rule" }),
    label("Entropy", 0, y, { class: "strong" }),
    label(`${decimal(reply.entropy, 2)} bits`, score + 6, y, { class: "end entropy" }),
    bar(shares, y, width - shares, reply.entropy / (most || 1), "cool"),
    label("sharp", shares, y + 18, small),
    label(`flat: ${decimal(most, 2)}`, width, y + 18, { ...small, class: "muted end" }),
  ];
  return picture(width, y + 28, "Scores and shares", titles, rows, gauge);
}

class Plane {
  /** Undefined while a real head loads. @type {import("./scenes.js").Scene | undefined} */
  scene;
  /** @type {Awaited<ReturnType<typeof realHead>> | undefined} */
  head;
  /** @type {Moment | undefined} */
  moment;
  figure = new Figure("plane", "Drag the query");
  table = new Figure("shares", "Scores and shares");
  picture = new PlanePicture((query) => this.aim({ query }));
  dial = dial("Key projection", (degrees) => this.aim({ dial: degrees }));
  presets = html("div", { class: "chips" });
  divide = html("div");
  note = html("div", { hidden: true });
  sources = html("div", { class: "segments", role: "group", "aria-label": "Keys from" });

  /** @param {Model[]} models Those whose scores are dot products. @param {import("./main.js").Page} page */
  constructor(models, { models: served, closed }) {
    this.models = models;
    this.loads = new Calls(closed);
    this.aims = new Calls(closed);
    const own = { query: /** @type {number[]} */ ([]), dial: 0, divide: true, width: 64, seed: 1 };
    const defaults = { ...own, real: false, head: "", step: -1 };
    const { state, remark } = openSubject(models, served, defaults, ["head", "step"]);
    this.state = state;
    this.excuse = state.real && models.length === 0 && html("p", { class: "remark" }, NO_REAL_HEAD);
    this.state.real &&= models.length > 0;
    const changed = (/** @type {number} */ delayMs) => this.load({ step: -1, query: [], dial: 0 }, delayMs);
    this.form =
      models.length > 0 ? new SubjectForm({ subject: state, models, closed, remark, changed }) : undefined;
    this.widths = widthDemo(this.state, () => this.save(), closed);
    this.figure.show(this.picture.element);
    const knobs = html("div", { class: "card knobs" }, this.dial.element, this.divide);
    this.results = html(
      "div",
      { class: "plane-results" },
      this.figure.element,
      knobs,
      this.table.element,
      legend(),
    );
  }

  save() {
    const { query, dial, divide, width, seed } = this.state;
    writeState("query", this.state.real ? this.state : { query, dial, divide, width, seed });
  }

  /** @param {Partial<Plane["state"]>} changes */
  load(changes, delayMs = 0) {
    const state = Object.assign(this.state, changes);
    this.aims.cancel();
    this.scene = this.head = undefined;
    show(this.note);
    this.drawSources();
    this.save();
    this.loads.replace(async (signal) => {
      try {
        if (state.real) this.head = await realHead(state, this.models, signal);
        if (state.real && !this.head) show(this.note, nothingToTranslate(state.text));
        else this.showStep({});
      } finally {
        if (!signal.aborted) this.results.hidden = !this.scene;
        this.note.hidden = !this.note.hasChildNodes();
      }
    }, delayMs);
  }

  /** @param {Partial<Plane["state"]>} changes */
  showStep(changes) {
    const state = Object.assign(this.state, changes);
    if (this.head && !this.head.written[state.step]) state.step = this.head.opening;
    this.scene = this.head?.sceneAt(state.step) ?? TOY;
    this.drawSources();
    const given = state.query.length === 2 && state.query.every(Number.isFinite);
    this.aim({ query: given ? state.query : this.scene.query });
  }

  /** @param {Partial<Plane["state"]>} changes */
  aim(changes) {
    const { scene } = this;
    if (!scene) return;
    const { query, dial, divide } = Object.assign(this.state, changes);
    this.save();
    this.picture.moveHandle(query);
    this.dial.set(dial);
    this.drawPresets(scene);
    const request = {
      query,
      keys: scene.keys,
      key_projection: rotation(dial),
      scale: scene.scale ?? (divide ? undefined : 1),
    };
    this.aims.follow(async (signal) => {
      this.moment = { scene, query, dial, reply: await daemon.attend(request, { signal }) };
      this.draw();
    });
  }

  drawSources() {
    const { state, form, head } = this;
    /** @type {(name: string, real: boolean) => HTMLElement} */
    const source = (name, real) =>
      button(name, () => this.load({ real, query: [], dial: 0 }), { "aria-pressed": state.real === real });
    this.sources.hidden = !form;
    show(this.sources, source("A toy sentence", false), source("A real head", true));
    if (!form) return;
    form.element.hidden = !state.real;
    const steps = head?.written.map((token, step) => [String(step), `${step}: ${token}`]);
    show(
      form.extras,
      headMenu(modelOf(state, this.models), state.head, (choice) => this.load({ head: choice, query: [] })),
      steps &&
        select("Writing", steps, String(state.step), (step) =>
          this.showStep({ step: Number(step), query: [] }),
        ),
    );
  }

  /** @param {import("./scenes.js").Scene} scene */
  drawPresets(scene) {
    const { state } = this;
    const presets =
      scene === TOY
        ? PRESETS
        : [{ name: "The model's own query", query: scene.query, dial: 0, lesson: PROJECTED }];
    const active = presets.find(
      ({ query, dial }) => dial === state.dial && query.join() === state.query.join(),
    );
    const buttons = presets.map((preset) => {
      const apply = () => this.aim({ query: preset.query, dial: preset.dial });
      return button(preset.name, apply, { class: "chip", "aria-pressed": preset === active });
    });
    show(this.presets, buttons);
    const lesson = scene === TOY ? active?.lesson : PROJECTED;
    show(this.figure.caption, lesson ?? FREE_PLAY);
    this.figure.title.textContent = `Drag the query of “${scene.asker}”`;
    const divide = toggle("Divide by √d", state.divide, (on) => this.aim({ divide: on }));
    show(this.divide, scene === TOY ? divide : html("span", { class: "hint" }, "Scaled as in the model"));
  }

  draw() {
    if (!this.moment || this.results.hidden) return;
    this.picture.draw(this.moment, this.figure.width);
    this.table.show(shareTable(this.moment, this.table.width));
  }
}

/** @param {import("./main.js").Page} page */
export function mountPlane(page) {
  const view = new Plane(
    simplestFirst(page.models).filter((model) => model.score_scale || model.layers === null),
    page,
  );
  const lede =
    "Every word offers a key. The more a key reaches along the query, the higher its score and the larger its share of the mix.";
  const choices = html("div", { class: "plane-choices" }, view.sources, view.presets);
  show(
    page.root,
    heading("A score is a dot product", lede),
    choices,
    view.form?.element,
    view.excuse,
    view.note,
    view.results,
    view.widths.element,
  );
  view.load({});
  view.widths.load({});
  return () => {
    view.draw();
    view.widths.draw();
  };
}
