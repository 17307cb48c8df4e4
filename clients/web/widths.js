// What the division by √d is for: the same random vectors, with and without it, as they grow wider.

import { Calls, daemon } from "./calls.js";
import { button, Figure } from "./controls.js";
import { clamp, html, svg } from "./dom.js";
import { box, label, line, picture } from "./drawing.js";
import { decimal, percent, range, round } from "./numbers.js";

/** @import { Attended } from "../js/searchlight.js" */

const KEYS = 9;
const HEIGHT = 176;

/** Standard normal numbers, the same for the same seed, so that a link shows the same draw.
 * @param {number} seed @param {number} count */
function normals(seed, count) {
  let state = Math.imul(seed, 0x9e3779b1);
  const uniform = () => {
    state = (state + 0x9e3779b9) | 0;
    const mixed = Math.imul(state ^ (state >>> 16), 0x85ebca6b);
    return ((Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35) >>> 0) + 0.5) / 2 ** 32;
  };
  return range(count).map(() =>
    round(Math.sqrt(-2 * Math.log(uniform())) * Math.cos(2 * Math.PI * uniform()), 3),
  );
}

/** @param {string} title @param {Attended} reply @param {number} width @param {string} transform */
function chart(title, { weights, entropy }, width, transform) {
  const [pitch, floor, tallest] = [width / weights.length, HEIGHT - 10, HEIGHT - 60];
  const bars = weights.flatMap((weight, i) => [
    box((i + 0.14) * pitch, floor - weight * tallest, pitch * 0.72, weight * tallest, {
      class: "light",
      rx: 3,
    }),
    label(percent(weight), (i + 0.5) * pitch, floor - weight * tallest - 10, {
      class: "middle muted",
      "font-size": 12,
    }),
  ]);
  return svg(
    "g",
    { transform },
    label(title, 0, 12, { class: "strong" }),
    label(`entropy ${decimal(entropy, 2)} bits`, width, 12, { class: "end muted entropy" }),
    line([0, floor], [width, floor], { class: "rule" }),
    bars,
  );
}

/** @param {{width: number, seed: number}} state Edited in place. @param {() => void} changed @param {AbortSignal} closed */
export function widthDemo(state, changed, closed) {
  const calls = new Calls(closed);
  const figure = new Figure("widths", "Why divide by √d?");
  const reading = html("output");
  const slider = html("input", { type: "range", min: 1, max: 9, "aria-label": "Width d" });
  /** @type {{width: number, plain: Attended, divided: Attended} | undefined} */
  let shown;

  function draw() {
    if (!shown) return;
    const stacked = figure.width < 640;
    const each = stacked ? figure.width : (figure.width - 48) / 2;
    const second = stacked ? `translate(0 ${HEIGHT + 12})` : `translate(${each + 48} 0)`;
    const charts = [
      chart(`d = ${shown.width}, undivided`, shown.plain, each, "translate(0 0)"),
      chart(`d = ${shown.width}, divided by √d`, shown.divided, each, second),
    ];
    figure.show(
      picture(
        figure.width,
        stacked ? 2 * HEIGHT + 12 : HEIGHT,
        "Shares with and without the division",
        charts,
      ),
      "A random query and nine random keys, each of d numbers. Their dot products grow like √d, so undivided, " +
        "one key soon takes all the light by chance alone. Divided, the gaze stays open at any width.",
    );
  }

  /** @param {Partial<typeof state>} changes */
  function load(changes) {
    Object.assign(state, changes);
    slider.valueAsNumber = clamp(Math.round(Math.log2(state.width)) || 1, 1, 9);
    const width = 2 ** slider.valueAsNumber;
    state.width = width;
    reading.textContent = slider.ariaValueText = String(width);
    changed();
    calls.follow(async (signal) => {
      const [query, ...keys] = range(KEYS + 1).map((i) => normals(state.seed * (KEYS + 1) + i, width));
      const [plain, divided] = await Promise.all(
        [1, undefined].map((scale) => daemon.attend({ query, keys, scale }, { signal })),
      );
      shown = { width, plain, divided };
      draw();
    });
  }

  slider.addEventListener("input", () => load({ width: 2 ** slider.valueAsNumber }));
  const again = button("Draw other vectors", () => load({ seed: state.seed + 1 }), { class: "chip" });
  figure.body.before(
    html("div", { class: "width-control" }, html("label", {}, "Width d", slider, reading), again),
  );
  return { element: figure.element, draw, load };
}
