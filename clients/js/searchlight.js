// A client for the Searchlight daemon, for browsers and Node. searchlight.d.ts describes every shape.

/** @import * as api from "./searchlight.js" */

export class SearchlightError extends Error {
  /** @param {api.Problem} problem @param {number} [retryAfter] */
  constructor(problem, retryAfter) {
    super(problem.detail);
    this.name = "SearchlightError";
    this.status = problem.status;
    this.problem = problem;
    this.retryAfter = retryAfter;
  }
}

/** @implements {api.Searchlight} */
export class Searchlight {
  #root;

  /** @param {string | URL} [url] @param {{apiKey?: string}} [options] */
  constructor(url = "http://127.0.0.1:8080", { apiKey } = {}) {
    this.#root = new URL(String(url).replace(/\/*$/, "/v1/"));
    this.apiKey = apiKey;
  }

  /** @type {api.Searchlight["models"]} */
  models = async (options) => (await (await this.#send("models", undefined, options)).json()).models;

  /** @type {api.Searchlight["languages"]} */
  languages = async (options) => (await this.#send("../languages", undefined, options)).json();

  /** @type {api.Searchlight["translate"]} */
  translate = (request, options) => this.#post("translate", inUtf16(request), options);

  /** @type {api.Searchlight["align"]} */
  align = (request, options) => this.#post("align", inUtf16(request), options);

  /** @type {api.Searchlight["attention"]} */
  attention = (request, options) => this.#post("attention", inUtf16(request), options);

  /** @type {api.Searchlight["context"]} */
  context = (request, options) => this.#post("context", inUtf16(request), options);

  /** @type {api.Searchlight["explain"]} */
  explain = (request, options) => this.#post("explain", inUtf16(request), options);

  /** @type {api.Searchlight["heads"]} */
  heads = (request, options) => this.#post("heads", inUtf16(request), options);

  /** @type {api.Searchlight["tokenize"]} */
  tokenize = (request, options) => this.#post("tokenize", inUtf16(request), options);

  /** @type {api.Searchlight["attend"]} */
  attend = (request, options) => this.#post("attend", request, options);

  /** @param {string} route @param {object} request @param {api.CallOptions} [options] */
  async *stream(route, request, options) {
    const response = await this.#send(route, { ...inUtf16(request), stream: true }, options);
    for await (const { event, data } of eventsOf(response)) {
      options?.signal?.throwIfAborted(); // Events already received would outlive the abort.
      if (event === "error") throw new SearchlightError(data);
      yield/** @type {api.StreamEvent<any>} */ ({ event, data });
      if (event === "done") return;
    }
    throw new Error("The stream ended before the daemon had finished.");
  }

  /** @param {string} route @param {object} body @param {api.CallOptions} [options] */
  async #post(route, body, options) {
    return (await this.#send(route, body, options)).json();
  }

  /** @param {string} route @param {object} [body] @param {api.CallOptions} [options] */
  async #send(route, body, { signal } = {}) {
    const headers = new Headers(body && { "Content-Type": "application/json" });
    if (this.apiKey) headers.set("Authorization", `Bearer ${this.apiKey}`);
    const method = body ? "POST" : "GET";
    const response = await fetch(new URL(route, this.#root), {
      method,
      headers,
      body: JSON.stringify(body),
      signal,
    });
    if (!response.ok) throw await refusalIn(response);
    return response;
  }
}

/** JavaScript counts strings in UTF-16 units. @param {object} request */
function inUtf16(request) {
  return { offsets: "utf16", ...request };
}

/** @param {Response} response */
async function refusalIn(response) {
  const { status } = response;
  const problem = await response.json().catch(() => null); // A proxy's error page is not JSON.
  const retryAfter = Number.parseFloat(response.headers.get("Retry-After") ?? "");
  return new SearchlightError(
    { status, detail: `${response.url} answered ${status} ${response.statusText}`.trim(), ...problem },
    Number.isNaN(retryAfter) ? undefined : retryAfter,
  );
}

/** EventSource cannot POST, so the events are read from the body. @param {Response} response */
async function* eventsOf(response) {
  let event = "";
  for await (const line of linesOf(response)) {
    if (line.startsWith("event:")) event = line.slice("event:".length).trim();
    else if (line.startsWith("data:")) yield { event, data: JSON.parse(line.slice("data:".length)) };
  }
}

/** @param {Response} response */
async function* linesOf(response) {
  if (!response.body) return;
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  try {
    let unfinished = "";
    for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
      const lines = chunk.value.split("\n");
      lines[0] = unfinished + lines[0];
      unfinished = lines.pop() ?? "";
      yield* lines;
    }
  } finally {
    reader.cancel().catch(() => {}); // It rejects only with the error that read() has thrown.
  }
}
