// Form controls and the frames that the views share.

import { html, show } from "./dom.js";
import { saveButtons } from "./picture.js";

/** @import { Child } from "./dom.js" */
/** @import { Warning } from "../js/searchlight.js" */

/** @param {string} title @param {string} lede */
export function heading(title, lede) {
  return html("div", { class: "heading" }, html("h1", {}, title), html("p", {}, lede));
}

/**
 * @param {string} label @param {string[][]} options Pairs of value and caption.
 * @param {string} value @param {(value: string) => void} choose
 */
export function select(label, options, value, choose) {
  const menu = html(
    "select",
    { "aria-label": label, "data-key": label, onchange: () => choose(menu.value) },
    options.map(([own, caption]) => html("option", { value: own, selected: own === value }, caption)),
  );
  return html("label", { class: "field" }, label, menu);
}

/** @param {string} label @param {boolean} checked @param {(checked: boolean) => void} set */
export function toggle(label, checked, set) {
  const box = html("input", { type: "checkbox", role: "switch", checked, "data-key": label });
  box.addEventListener("change", () => set(box.checked));
  return html("label", { class: "toggle" }, box, label);
}

/** @param {string} label @param {() => void} onclick @param {import("./dom.js").Attributes} [attributes] */
export function button(label, onclick, attributes = {}) {
  return html("button", { type: "button", "data-key": label, onclick, ...attributes }, label);
}

/** @param {[string, () => void][]} examples */
export function suggestions(examples) {
  const buttons = examples.map(([label, choose]) => button(label, choose, { class: "chip" }));
  return buttons.length > 0 && html("div", { class: "chips" }, html("span", {}, "Try"), buttons);
}

/** @param {Warning[]} warnings */
export function warningList(warnings) {
  const items = warnings.map((warning) => html("li", {}, warning.detail));
  return items.length > 0 && html("ul", { class: "warnings" }, items);
}

/** @param {string} text */
export function emptyNote(text) {
  return html("p", { class: "empty" }, text);
}

/** A card that holds one picture, which can be saved. */
export class Figure {
  /** @param {string} name Of its saved files, and its class. @param {string} title */
  constructor(name, title) {
    this.title = html("h2", {}, title);
    this.body = html("div", { class: "picture" });
    this.caption = html("figcaption");
    const top = html("div", { class: "card-top" }, this.title, saveButtons(name, this.body));
    this.element = html("figure", { class: `card ${name}` }, top, this.body, this.caption);
  }

  get width() {
    return this.body.clientWidth;
  }

  /** @param {Child} picture @param {(Child | Child[])[]} caption */
  show(picture, ...caption) {
    show(this.body, picture);
    show(this.caption, ...caption);
  }
}
