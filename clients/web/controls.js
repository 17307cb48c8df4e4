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
 * @param {string} label @param {string[][]} options Each a value, a caption and perhaps the name of its group.
 * @param {string} value @param {(value: string) => void} choose
 */
export function select(label, options, value, choose) {
  const groups = [...new Set(options.map(([, , group]) => group || ""))].flatMap((name) => {
    const members = options
      .filter(([, , group]) => (group || "") === name)
      .map(([own, caption]) => html("option", { value: own, selected: own === value }, caption));
    return name ? [html("optgroup", { label: name }, members)] : /** @type {HTMLElement[]} */ (members);
  });
  const attributes = { "aria-label": label, "data-key": label, onchange: () => choose(menu.value) };
  const menu = html("select", attributes, groups);
  return html("label", { class: "field" }, label, menu);
}

/** It is made once, so that typing keeps its caret.
 * @param {string} label @param {string} value @param {(value: string) => void} type @param {string} [placeholder] */
export function textField(label, value, type, placeholder) {
  const area = html("textarea", { rows: 1, spellcheck: "false", "aria-label": label, placeholder }, value);
  area.addEventListener("input", () => type(area.value));
  return { area, element: html("label", { class: "field text" }, label, area) };
}

/** A choice among a few, all in sight.
 * @param {string} label @param {string[][]} options @param {string} value @param {(value: string) => void} choose */
export function segments(label, options, value, choose) {
  const buttons = options.map(([own, caption]) =>
    button(caption, () => choose(own), { "aria-pressed": own === value }),
  );
  const group = html("div", { class: "segments", role: "group", "aria-label": label }, buttons);
  return html("div", { class: "field" }, label, group);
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

/** For a view that has no steps or links to draw. @param {string} text */
export function nothingToTranslate(text) {
  return emptyNote(
    text.trim()
      ? "There is nothing to translate here. Numbers, addresses, code and emoji are copied as they are, and the model never runs."
      : "Type a sentence for the model to translate.",
  );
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

  /** Takes a whole row of the page if its usual place is narrower than this. @param {number} width */
  makeRoom(width) {
    this.element.classList.remove("wide");
    this.element.classList.toggle("wide", width > this.width);
  }

  /** Keeps the card in sight while the page scrolls, unless it would cover too much. Says whether it does. */
  pin() {
    const fits = this.element.offsetHeight < 0.45 * innerHeight;
    this.element.classList.toggle("pinned", fits);
    return fits;
  }

  /** @param {Child} picture @param {(Child | Child[])[]} caption */
  show(picture, ...caption) {
    show(this.body, picture);
    show(this.caption, ...caption);
  }
}
