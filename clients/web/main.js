// The page: it lists the models, then mounts the view that the address names.

import { SearchlightError } from "../js/searchlight.js";
import { cancelWrite, fragmentOf, linkTo, viewInAddress } from "./address.js";
import { Calls, clearProblem, copy, daemon, notify, onKeyGiven } from "./calls.js";
import { byId, html, show } from "./dom.js";
import { mountHeads } from "./heads.js";
import { mountHighlighter } from "./highlighter.js";
import { mountPlane } from "./plane.js";
import { mountReview } from "./review.js";
import { recall, remember } from "./storage.js";
import { mountTranslate } from "./translate.js";
import { mountWhy } from "./why.js";

/** @import { Model } from "../js/searchlight.js" */

/**
 * @typedef {object} Page What a view is given. It returns a function that draws it again.
 * @property {HTMLElement} root
 * @property {Model[]} models
 * @property {AbortSignal} closed
 */

const VIEWS = [
  { name: "translate", title: "Translate", mount: mountTranslate },
  { name: "review", title: "Review", mount: mountReview },
  { name: "highlighter", title: "Highlighter", mount: mountHighlighter },
  { name: "why", title: "Why", mount: mountWhy },
  { name: "heads", title: "Heads", mount: mountHeads },
  { name: "query", title: "Query and keys", mount: mountPlane },
];

const root = /** @type {HTMLElement} */ (document.querySelector("main"));
const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
/** @type {Model[] | undefined} */
let models;
let closing = new AbortController();
let redraw = () => {};

function currentView() {
  return VIEWS.find((view) => view.name === viewInAddress()) ?? VIEWS[0];
}

function drawTabs() {
  const tabs = VIEWS.map((view) => {
    const onclick = (/** @type {{currentTarget: HTMLAnchorElement}} */ event) => {
      event.currentTarget.href = fragmentOf(view.name);
    };
    const current = view === currentView() ? "page" : undefined;
    return html(
      "a",
      { href: `#${view.name}`, "aria-current": current, "data-key": view.name, onclick },
      view.title,
    );
  });
  show(/** @type {HTMLElement} */ (document.querySelector("nav")), tabs);
}

/** @param {AbortSignal} signal */
async function modelsOnceLoaded(signal) {
  for (;;) {
    try {
      return await daemon.models({ signal });
    } catch (error) {
      if (!(error instanceof SearchlightError && error.status === 503)) throw error;
      show(root, html("p", { class: "empty" }, error.message));
      await new Promise((resolve) => setTimeout(resolve, 1000));
    }
  }
}

function open() {
  cancelWrite();
  closing.abort();
  closing = new AbortController();
  redraw = () => {};
  const closed = closing.signal;
  clearProblem();
  drawTabs();
  document.title = `${currentView().title} · Searchlight`;
  new Calls(closed).replace(async (signal) => {
    models ??= await modelsOnceLoaded(signal);
    root.replaceChildren();
    redraw = currentView().mount({ root, models, closed });
  });
}

function applyTheme() {
  const system = systemIsDark.matches ? "dark" : "light";
  document.documentElement.dataset.theme = recall("searchlight-theme") ?? system;
  redraw();
}

byId("theme").addEventListener("click", () => {
  remember("searchlight-theme", document.documentElement.dataset.theme === "dark" ? "light" : "dark");
  applyTheme();
});

byId("share").addEventListener("click", () => {
  const link = linkTo(currentView().name);
  if (link) copy(link, "Link");
  else notify("This text is too long for a link.");
});

let drawnWidth = root.clientWidth;
new ResizeObserver(() => {
  if (root.clientWidth !== drawnWidth) requestAnimationFrame(() => redraw());
  drawnWidth = root.clientWidth;
}).observe(root);

systemIsDark.addEventListener("change", applyTheme);
addEventListener("hashchange", open);
onKeyGiven(open);
applyTheme();
open();
