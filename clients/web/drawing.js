// What the pictures share: their frame, labels and colour scales. They are laid out in CSS pixels.

import { clamp, svg } from "./dom.js";

/** @import { Attributes, Child } from "./dom.js" */

/** @param {number} width @param {number} height @param {string} name @param {(Child | Child[])[]} children */
export function picture(width, height, name, ...children) {
  const viewBox = `0 0 ${width} ${height}`;
  return svg("svg", { width, height, viewBox, role: "group", "aria-label": name }, ...children);
}

/** Text centred on `y`. @param {string} text @param {number} x @param {number} y @param {Attributes} [attributes] */
export function label(text, x, y, attributes = {}) {
  return svg("text", { x, y, dy: "0.35em", "font-size": 14, ...attributes }, text);
}

/** @param {number} x @param {number} y @param {number} width @param {number} height @param {Attributes} attributes */
export function box(x, y, width, height, attributes) {
  return svg("rect", { x, y, width: Math.max(0, width), height, ...attributes });
}

/** @param {number[]} from @param {number[]} to @param {Attributes} attributes */
export function line([x1, y1], [x2, y2], attributes) {
  return svg("line", { x1, y1, x2, y2, ...attributes });
}

/** @param {number[]} centre @param {number} r @param {Attributes} attributes */
export function circle([cx, cy], r, attributes) {
  return svg("circle", { cx, cy, r, ...attributes });
}

/** A share of a whole, as a filled track. @param {number} x @param {number} y @param {number} width @param {number} share */
export function bar(x, y, width, share, kind = "light") {
  const track = box(x, y - 7, width, 14, { class: "track", rx: 3 });
  return svg("g", {}, track, box(x, y - 7, width * clamp(share, 0, 1), 14, { class: kind, rx: 3 }));
}

/** @param {HTMLCanvasElement} canvas */
export const contextOf = (canvas) => /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));

const ruler = contextOf(document.createElement("canvas"));
const family = getComputedStyle(document.body).fontFamily;

/** @param {string} text @param {number} size */
export function textWidth(text, size) {
  ruler.font = `500 ${size}px ${family}`;
  return ruler.measureText(text).width;
}

/** @param {string[]} texts @param {number} size */
export function widest(texts, size) {
  return Math.max(0, ...texts.map((text) => textWidth(text, size)));
}

/** Shortened with an ellipsis where needed. @param {string} text @param {number} size @param {number} width */
export function fitted(text, size, width) {
  if (textWidth(text, size) <= width + 0.5) return text;
  const letters = [...text].slice(0, 200);
  while (letters.length > 1 && textWidth(`${letters.join("")}…`, size) > width) letters.pop();
  return `${letters.join("")}…`;
}

// Heat changes steadily in lightness, and signs are blue against orange, so neither needs full colour vision.
const SCALES = {
  light: {
    heat: ["#f6f3ec", "#fdd884", "#f5a524", "#c9600b", "#6e2a06"],
    signed: ["#1767b3", "#eeeae0", "#d9730d"],
  },
  dark: {
    heat: ["#1b2539", "#6b4f33", "#c9832a", "#ffc24b", "#fff3cf"],
    signed: ["#62b4ff", "#222d44", "#ffb638"],
  },
};

/** Red, green and blue at `at`, from 0 to 1. @param {"heat" | "signed"} scale @param {number} at */
export function shade(scale, at) {
  const stops = SCALES[document.documentElement.dataset.theme === "dark" ? "dark" : "light"][scale];
  const place = clamp(at, 0, 1) * (stops.length - 1);
  const below = Math.min(Math.floor(place), stops.length - 2);
  return [1, 3, 5].map((digit) => {
    const [low, high] = [below, below + 1].map((i) => Number.parseInt(stops[i].slice(digit, digit + 2), 16));
    return Math.round(low + (high - low) * (place - below));
  });
}

/** @param {"heat" | "signed"} scale @param {number} at */
export const colour = (scale, at) => `rgb(${shade(scale, at).join(",")})`;
