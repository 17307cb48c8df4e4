// Saving a picture as a file that needs neither the page nor its style sheets.

import { report } from "./calls.js";
import { html } from "./dom.js";
import { box, contextOf } from "./drawing.js";

const MARGIN = 16;
const PNG_ZOOM = 3;
const LONGEST_PNG_SIDE = 8000;
const STYLES = [
  ...["fill", "fill-opacity", "opacity", "visibility", "paint-order", "image-rendering", "stop-color"],
  ...["stroke", "stroke-width", "stroke-opacity", "stroke-dasharray", "stroke-linecap", "stroke-linejoin"],
  ...["font-family", "font-size", "font-weight", "font-style", "text-anchor"],
];

/** @param {SVGSVGElement} original */
function standalone(original) {
  const copy = /** @type {SVGSVGElement} */ (original.cloneNode(true));
  const twins = [copy, ...copy.querySelectorAll("*")];
  [original, ...original.querySelectorAll("*")].forEach((element, i) => {
    const style = getComputedStyle(element);
    for (const name of STYLES) twins[i].setAttribute(name, style.getPropertyValue(name));
  });
  const [width, height] = [original.width, original.height].map((side) => side.baseVal.value + 2 * MARGIN);
  const background = getComputedStyle(original.closest(".card") ?? document.body).backgroundColor;
  copy.prepend(box(-MARGIN, -MARGIN, width, height, { fill: background }));
  copy.setAttribute("viewBox", `${-MARGIN} ${-MARGIN} ${width} ${height}`);
  copy.setAttribute("width", String(width));
  copy.setAttribute("height", String(height));
  // XML has no way to write most control characters, or half a surrogate pair.
  const unwritable = /[\p{Cc}\p{Cs}\ufffe\uffff]/gu;
  return new XMLSerializer().serializeToString(copy).replace(unwritable, "\ufffd");
}

/** @param {string} markup @returns {Promise<Blob>} */
async function rasterise(markup) {
  const image = html("img", { src: `data:image/svg+xml,${encodeURIComponent(markup)}` });
  await image.decode();
  const zoom = Math.min(PNG_ZOOM, LONGEST_PNG_SIDE / Math.max(image.width, image.height));
  const canvas = html("canvas", {
    width: Math.round(image.width * zoom),
    height: Math.round(image.height * zoom),
  });
  contextOf(canvas).drawImage(image, 0, 0, canvas.width, canvas.height);
  return new Promise((resolve, reject) => {
    canvas.toBlob((blob) =>
      blob ? resolve(blob) : reject(new Error("Too large for a PNG. Save it as SVG.")),
    );
  });
}

/** @param {string} name @param {HTMLElement} holder @param {string} format */
async function save(name, holder, format) {
  const original = holder.querySelector("svg");
  if (!original) return;
  const markup = standalone(original);
  const blob = format === "png" ? await rasterise(markup) : new Blob([markup], { type: "image/svg+xml" });
  const href = URL.createObjectURL(blob);
  html("a", { href, download: `searchlight-${name}.${format}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** @param {string} name @param {HTMLElement} holder */
export function saveButtons(name, holder) {
  const buttons = ["SVG", "PNG"].map((format) => {
    const onclick = () => save(name, holder, format.toLowerCase()).catch(report);
    return html(
      "button",
      { type: "button", class: "quiet", "aria-label": `Save as ${format}`, onclick },
      `↓ ${format}`,
    );
  });
  return html("span", { class: "save" }, buttons);
}
