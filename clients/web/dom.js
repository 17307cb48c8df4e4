// Building elements. Strings become text nodes, so no text is ever read as markup.

/** @typedef {Node | string | null | undefined | false} Child */
/** @typedef {Record<string, string | number | boolean | undefined | ((event: any) => void)>} Attributes */

/** @template {Element} E @param {E} element @param {Attributes} attributes @param {(Child | Child[])[]} children */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice("on".length), value);
    else if (name.startsWith("aria-") && value !== undefined) element.setAttribute(name, String(value));
    else if (value !== undefined && value !== false)
      element.setAttribute(name, value === true ? "" : String(value));
  }
  for (const child of children.flat()) if (child) element.append(child);
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} T
 * @param {T} tag @param {Attributes} [attributes] @param {(Child | Child[])[]} children
 */
export function html(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

/**
 * @template {keyof SVGElementTagNameMap} T
 * @param {T} tag @param {Attributes} [attributes] @param {(Child | Child[])[]} children
 */
export function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** Replaces the children. The focus passes to the new element with the same data-key.
 * @param {Element} parent @param {(Child | Child[])[]} children */
export function show(parent, ...children) {
  const focused = parent.contains(document.activeElement) && document.activeElement?.getAttribute("data-key");
  parent.replaceChildren();
  fill(parent, {}, children);
  if (focused) focus(parent.querySelector(`[data-key="${CSS.escape(focused)}"]`), { preventScroll: true });
}

/** @param {Element | null | undefined} element @param {FocusOptions} [options] */
function focus(element, options) {
  if (element instanceof HTMLElement || element instanceof SVGElement) element.focus(options);
}

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** What makes a shape a button. @param {() => void} press @returns {Attributes} */
export function pressable(press) {
  return {
    role: "button",
    onclick: press,
    onkeydown: (/** @type {KeyboardEvent} */ event) => {
      if (event.key !== "Enter" && event.key !== " ") return;
      event.preventDefault();
      press();
    },
  };
}

/** @type {Record<string, [number, number]>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** A keydown listener. @param {(right: number, down: number, event: KeyboardEvent) => void} move */
export function arrows(move) {
  return (/** @type {KeyboardEvent} */ event) => {
    if (!ARROWS[event.key] || event.altKey || event.metaKey) return;
    event.preventDefault();
    move(...ARROWS[event.key], event);
  };
}

/** Makes the items one tab stop, with the arrow keys moving among them.
 * @param {SVGElement[]} items @param {number} current @param {number} [perRow] */
export function roving(items, current, perRow = 1) {
  let stop = items[clamp(current, 0, items.length - 1)];
  items.forEach((item, index) => {
    item.tabIndex = item === stop ? 0 : -1;
    item.addEventListener("focus", () => {
      stop.tabIndex = -1;
      stop = item;
      stop.tabIndex = 0;
    });
    item.addEventListener(
      "keydown",
      arrows((right, down) => focus(items[index + right + down * perRow])),
    );
  });
}

/** Follows a pointer from its press to its release.
 * @param {SVGElement} element @param {PointerEvent} press @param {(event: PointerEvent) => void} move */
export function drag(element, press, move) {
  const release = new AbortController();
  element.setPointerCapture(press.pointerId);
  element.addEventListener("pointermove", move, { signal: release.signal });
  element.addEventListener("lostpointercapture", () => release.abort(), { signal: release.signal });
  move(press);
}

/** @param {number} value @param {number} low @param {number} high */
export function clamp(value, low, high) {
  return Math.max(low, Math.min(high, value));
}
