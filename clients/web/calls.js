// The connection to the daemon, the order of calls, and what the page says when one fails.

import { Searchlight, SearchlightError } from "../js/searchlight.js";
import { byId } from "./dom.js";
import { recall, remember } from "./storage.js";

const KEY_ITEM = `searchlight-key:${location.pathname}`;

export const daemon = new Searchlight(new URL("..", import.meta.url), { apiKey: recall(KEY_ITEM) });

/** @typedef {(signal: AbortSignal) => Promise<void>} Job */

/** @type {Set<Calls>} */
const busy = new Set();

/** A line of jobs of which only the newest matters, so that a late reply never overwrites a newer one. */
export class Calls {
  #running = new AbortController();
  /** @type {Job | undefined} */
  #waiting;
  #timer = 0;

  /** @param {AbortSignal} closed Aborts when the view is left. */
  constructor(closed) {
    closed.addEventListener("abort", () => this.cancel());
  }

  cancel() {
    clearTimeout(this.#timer);
    this.#running.abort();
    this.#waiting = undefined;
    this.#setBusy(false);
    if (problemOwner === this) clearProblem();
  }

  /** Cancels the job in flight. A delay lets typing pause first. @param {Job} job */
  replace(job, delayMs = 0) {
    this.cancel();
    this.#setBusy(true);
    this.#timer = setTimeout(() => this.#run(job), delayMs);
  }

  /** Lets the job in flight finish first, so that a drag keeps getting replies. @param {Job} job */
  follow(job) {
    if (busy.has(this)) this.#waiting = job;
    else this.#run(job);
  }

  /** @param {Job} job */
  async #run(job) {
    this.#running = new AbortController();
    const { signal } = this.#running;
    this.#setBusy(true);
    if (problemOwner === this) clearProblem();
    try {
      await job(signal);
    } catch (error) {
      if (!signal.aborted) report(error, this);
    }
    if (signal.aborted) return;
    const next = this.#waiting;
    this.#waiting = undefined;
    if (next) this.#run(next);
    else this.#setBusy(false);
  }

  /** @param {boolean} isBusy */
  #setBusy(isBusy) {
    if (isBusy) busy.add(this);
    else busy.delete(this);
    document.querySelector("main")?.setAttribute("aria-busy", String(busy.size > 0));
  }
}

/** @type {Calls | undefined} Only the line that failed may take its message away. */
let problemOwner;

export function clearProblem() {
  problemOwner = undefined;
  byId("problem").hidden = true;
}

/** @param {unknown} error @param {Calls} [owner] */
export function report(error, owner) {
  if (error instanceof SearchlightError && error.status === 401) askForKey();
  const message = error instanceof Error ? error.message : String(error);
  const unreachable = error instanceof TypeError && /fetch|network|load failed/i.test(message);
  problemOwner = owner;
  byId("problem").textContent = unreachable ? "The daemon cannot be reached. Is it still running?" : message;
  byId("problem").hidden = false;
}

function askForKey() {
  const dialog = /** @type {HTMLDialogElement} */ (byId("key"));
  byId("key-detail").textContent = daemon.apiKey ? "That key was refused." : "";
  if (!dialog.open) dialog.showModal();
}

/** @param {() => void} retry */
export function onKeyGiven(retry) {
  const dialog = /** @type {HTMLDialogElement} */ (byId("key"));
  dialog.addEventListener("submit", (event) => {
    event.preventDefault();
    const form = /** @type {HTMLFormElement} */ (event.target);
    daemon.apiKey = String(new FormData(form).get("key")).trim();
    remember(KEY_ITEM, daemon.apiKey);
    form.reset();
    dialog.close();
    retry();
  });
}

let noticeTimer = 0;

/** A passing message. @param {string} text */
export function notify(text) {
  byId("notice").textContent = text;
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => byId("notice").replaceChildren(), 3000);
}

/** @param {string} text @param {string} what */
export async function copy(text, what) {
  try {
    await navigator.clipboard.writeText(text);
    notify(`${what} copied.`);
  } catch {
    prompt(what, text); // Only secure origins have a clipboard.
  }
}
