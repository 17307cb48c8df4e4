// A rotary control for an angle, in degrees anticlockwise.

import { arrows, clamp, drag, html, svg } from "./dom.js";
import { circle, line } from "./drawing.js";
import { decimal, range } from "./numbers.js";

/** @param {string} name @param {(degrees: number) => void} onTurn */
export function dial(name, onTurn) {
  let angle = 0;
  const ticks = range(12).map((i) =>
    line([0, -31], [0, -27], { class: "crosshair", transform: `rotate(${i * 30})` }),
  );
  const needle = line([0, -6], [0, -19], { class: "rail filled" });
  const reading = html("span", { class: "hint" });
  const aria = { role: "slider", "aria-label": name, "aria-valuemin": -180, "aria-valuemax": 180 };
  const frame = { class: "dial", width: 64, height: 64, viewBox: "-32 -32 64 64", tabindex: 0 };
  const face = svg("svg", { ...frame, ...aria }, ticks, circle([0, 0], 23, { class: "knob" }), needle);

  /** @param {PointerEvent} event */
  function follow({ clientX, clientY }) {
    const { x, y } = face.getBoundingClientRect();
    onTurn(Math.round((Math.atan2(x + 32 - clientX, y + 32 - clientY) * 180) / Math.PI));
  }
  face.addEventListener("pointerdown", (event) => drag(face, event, follow));
  face.addEventListener(
    "keydown",
    arrows((right, down) => onTurn(clamp(angle + 5 * (right - down), -180, 180))),
  );

  /** @param {number} degrees */
  function set(degrees) {
    angle = degrees;
    needle.setAttribute("transform", `rotate(${-degrees})`);
    face.ariaValueNow = String(degrees);
    reading.textContent = `turned ${decimal(degrees, 0)}°`;
  }
  return {
    element: html("div", { class: "dial-field" }, face, html("span", { class: "dial-name" }, name, reading)),
    set,
  };
}
