// The plane: keys as points, the query as an arrow in the hand, and what attention makes of them.

import { arrows, clamp, drag, html, show, svg } from "./dom.js";
import { circle, fitted, label, line, picture, textWidth } from "./drawing.js";
import { argmax, decimal, dot, range } from "./numbers.js";
import { REACH } from "./scenes.js";

/** @import { Attended } from "../js/searchlight.js" */
/** @import { Scene } from "./scenes.js" */
/** @typedef {{scene: Scene, query: number[], dial: number, reply: Attended}} Moment A reply and what it answers. */
/** @typedef {(point: number[]) => number[]} ToPixels */

const LIMIT = REACH - 0.25;
const CAPTION = 26;

/** @param {ToPixels} at */
function paper(at) {
  const lines = range(7).flatMap((i) => [
    line(at([i - 3, -REACH]), at([i - 3, REACH]), { class: "grid" }),
    line(at([-REACH, i - 3]), at([REACH, i - 3]), { class: "grid" }),
  ]);
  const [x, y] = at([0, 0]);
  return [...lines, svg("path", { d: `M${x - 16} ${y}h32M${x} ${y - 16}v32`, class: "crosshair" })];
}

/** The line of aim, and each key's shadow on it. @param {number[]} query @param {number[][]} keys @param {ToPixels} at */
function shadows(query, keys, at) {
  const length = Math.hypot(...query);
  if (length === 0) return [];
  const aim = query.map((value) => value / length);
  const along = (/** @type {number} */ distance) => at(aim.map((value) => value * distance));
  const edge = REACH / Math.max(...aim.map(Math.abs));
  return [
    line(along(-edge), along(edge), { class: "aim" }),
    ...keys.flatMap((key) => [
      line(at(key), along(dot(key, aim)), { class: "drop" }),
      circle(along(dot(key, aim)), 3.5, { class: "shadow" }),
    ]),
  ];
}

/** @param {number[]} from @param {number[]} to */
function arrow(from, [x, y]) {
  const [dx, dy] = [x - from[0], y - from[1]];
  const length = Math.hypot(dx, dy);
  if (length < 28) return null;
  const transform = `translate(${from[0]} ${from[1]}) rotate(${(Math.atan2(dy, dx) * 180) / Math.PI})`;
  return svg("path", { transform, class: "arrow", d: `M0 -1.5H${length - 26}V-7l14 7l-14 7V1.5H0z` });
}

/** Sets labels around their points, clear of the points and of each other. One with no room is left out.
 * @param {number[][]} points @param {number} side */
function labeller(points, side) {
  const taken = points.map(([x, y]) => [x - 9, y - 9, x + 9, y + 9]);
  /** @type {(text: string, point: number[], look: string, size: number, gap: number) => SVGElement | null} */
  return (whole, [x, y], look, size, gap) => {
    const text = fitted(whole, size, side * 0.6);
    const [w, h] = [textWidth(text, size) / 2 + 2, size * 0.6];
    const outward = Math.atan2(y - side / 2, x - side / 2);
    for (const turn of [0, 1, -1, 2, -2, 3, -3, 4]) {
      const angle = (Math.round(outward / (Math.PI / 4)) + turn) * (Math.PI / 4);
      const [u, v] = [Math.cos(angle), Math.sin(angle)];
      const [cx, cy] = [x + u * gap + Math.round(u) * w, y + v * gap + Math.round(v) * h];
      const own = [cx - w, cy - h, cx + w, cy + h];
      const clashes = taken.some(([l, t, r, b]) => own[0] < r && own[2] > l && own[1] < b && own[3] > t);
      if (clashes || Math.min(...own) < 0 || Math.max(...own) > side) continue;
      taken.push(own);
      return label(text, cx, cy, { class: `middle halo ${look}`, "font-size": size });
    }
    return null;
  };
}

/** The dial turns the keys and leaves the values: a trail joins each key to its value.
 * @param {Moment} moment @param {number[][]} keys @param {ToPixels} at */
function trails({ scene, dial }, keys, at) {
  return scene.keys.flatMap((value, i) => {
    const [[x, y], [x0, y0]] = [at(value), at([0, 0])];
    const radius = Math.hypot(x - x0, y - y0);
    const d = `M${x} ${y}A${radius} ${radius} 0 0 ${dial < 0 ? 1 : 0} ${at(keys[i]).join(" ")}`;
    return [
      svg("path", { d, class: "trail" }),
      svg("path", { d: `M${x} ${y - 5}l5 5l-5 5l-5 -5z`, class: "value" }),
    ];
  });
}

/** @param {Moment} moment @param {ToPixels} at @param {number} side */
function contents(moment, at, side) {
  const { scene, query, dial, reply } = moment;
  const keys = reply.keys ?? scene.keys;
  const { weights } = reply;
  const [tip, mix, winner] = [at(query), at(reply.context ?? [0, 0]), argmax(weights)];
  const size = side < 420 ? 13 : 16;
  const winningThread = [0.25, 0.5, 0.75].map((part) =>
    tip.map((from, i) => from + part * (at(keys[winner])[i] - from)),
  );
  const winningShadow = query.map((value) => (value * dot(keys[winner], query)) / (dot(query, query) || 1));
  const write = labeller([...keys.map(at), tip, mix, ...winningThread, at(winningShadow)], side);
  const strongestFirst = range(keys.length).sort((a, b) => weights[b] - weights[a]);
  return [
    ...paper(at),
    ...(dial ? trails(moment, keys, at) : []),
    ...shadows(query, keys, at),
    ...keys.map((key, i) =>
      line(tip, at(key), { class: "pull", "stroke-width": 0.4 + weights[i] * size * 1.1 }),
    ),
    arrow(at([0, 0]), tip),
    ...keys.map((key) => circle(at(key), 6, { class: "key" })),
    circle(mix, 12, { class: "mix" }),
    write("query", tip, "query", size, 22),
    ...strongestFirst.map((i) =>
      write(scene.words[i], at(keys[i]), weights[i] > 0.3 ? "strong" : "", size, 14),
    ),
    write(
      dial && weights[winner] > 0.5 ? `mix ≈ value of “${scene.words[winner]}”` : "mix",
      mix,
      "accent",
      size - 2,
      17,
    ),
    label(fitted(scene.title, 13, side), side / 2, side + CAPTION / 2 + 3, {
      class: "middle muted",
      "font-size": 13,
    }),
  ];
}

/** What each mark means. */
export function legend() {
  /** @type {[SVGElement, string][]} */
  const entries = [
    [circle([12, 10], 6, { class: "key" }), "A word's key."],
    [circle([12, 10], 4, { class: "shadow" }), "Its shadow on the line of aim: farther along scores higher."],
    [
      line([4, 10], [20, 10], { class: "pull", "stroke-width": 7 }),
      "Its share, as the thickness of a thread.",
    ],
    [circle([12, 10], 7, { class: "mix" }), "The mix: the words' values, weighed by their shares."],
  ];
  const rows = entries.flatMap(([mark, meaning]) => [
    svg("svg", { width: 24, height: 20, "aria-hidden": true }, mark),
    html("span", {}, meaning),
  ]);
  return html("div", { class: "card legend" }, rows);
}

/** Its frame and handle outlive each redraw, so that a drag goes on. */
export class PlanePicture {
  #side = 1;
  #query = [0, 0];
  #contents = svg("g");
  #handle = svg(
    "g",
    {
      class: "handle",
      tabindex: 0,
      role: "application",
      "aria-roledescription": "point that the arrow keys move",
    },
    circle([0, 0], 26, { class: "reach" }),
    circle([0, 0], 11, { class: "grip" }),
  );
  element = picture(1, 1, "The plane of keys", this.#contents, this.#handle);

  /** @param {(query: number[]) => void} onAim */
  constructor(onAim) {
    const aim = (/** @type {number[]} */ point) =>
      onAim(point.map((value) => Math.round(clamp(value, -LIMIT, LIMIT) * 100) / 100));
    const follow = (/** @type {MouseEvent} */ { clientX, clientY }) => {
      const { x, y } = this.element.getBoundingClientRect();
      aim(
        [(clientX - x) / this.#side - 0.5, 0.5 - (clientY - y) / this.#side].map((part) => part * 2 * REACH),
      );
    };
    // Away from the handle, a finger scrolls the page and a tap aims.
    this.element.addEventListener("click", follow);
    this.element.addEventListener("pointerdown", (event) => {
      const onHandle = this.#handle.contains(/** @type {Node} */ (event.target));
      if (event.button === 0 && (onHandle || event.pointerType !== "touch"))
        drag(this.element, event, follow);
    });
    this.#handle.addEventListener("touchstart", (event) => event.preventDefault(), { passive: false });
    this.#handle.addEventListener(
      "keydown",
      arrows((right, down, { shiftKey }) => {
        const stride = shiftKey ? 0.5 : 0.1;
        aim([this.#query[0] + right * stride, this.#query[1] - down * stride]);
      }),
    );
  }

  /** @type {ToPixels} */
  #at = ([x, y]) => [(0.5 + x / REACH / 2) * this.#side, (0.5 - y / REACH / 2) * this.#side];

  /** @param {number[]} query */
  moveHandle(query) {
    this.#query = query;
    this.#handle.setAttribute("transform", `translate(${this.#at(query).join(" ")})`);
    this.#handle.ariaLabel = `Query at ${query.map((value) => decimal(value)).join(", ")}`;
  }

  /** @param {Moment} moment @param {number} width */
  draw(moment, width) {
    const side = Math.min(width, 580);
    this.#side = side;
    const frame = { width: side, height: side + CAPTION, viewBox: `0 0 ${side} ${side + CAPTION}` };
    for (const [name, value] of Object.entries(frame)) this.element.setAttribute(name, String(value));
    show(this.#contents, contents(moment, this.#at, side));
    this.moveHandle(this.#query);
  }
}
