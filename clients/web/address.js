// A view's state lives in the address's fragment, which browsers never send: #view?name=value&...

const LONGEST = 60_000;
const PAUSE_MS = 200; // Browsers limit how often the address may be replaced.

/** @type {Map<string, string>} The fragment of each view as it was left, however long. */
const fragments = new Map();
let timer = 0;

export function viewInAddress() {
  return location.hash.slice(1).split("?")[0];
}

/** @param {string} view */
export function fragmentOf(view) {
  return isTooLong(view) ? `#${view}` : (fragments.get(view) ?? `#${view}`);
}

/** @param {string} view */
function isTooLong(view) {
  return (fragments.get(view)?.length ?? 0) > LONGEST;
}

/** @param {string} text @param {unknown} fallback */
function parse(text, fallback) {
  if (typeof fallback === "string") return text;
  try {
    const value = JSON.parse(text);
    const fits = Array.isArray(fallback) ? Array.isArray(value) : typeof value === typeof fallback;
    return fits ? value : fallback;
  } catch {
    return fallback;
  }
}

/** The defaults, overlaid with what the address holds of the same type.
 * @template {Record<string, unknown>} S @param {S} defaults @returns {S} */
export function readState(defaults) {
  const view = viewInAddress();
  const leftOut = isTooLong(view) && location.hash === `#${view}` ? fragments.get(view) : undefined;
  const given = new URLSearchParams((leftOut ?? location.hash).replace(/^[^?]*/, ""));
  const entries = Object.entries(defaults).map(([name, fallback]) => {
    const text = given.get(name);
    return [name, text === null ? fallback : parse(text, fallback)];
  });
  return Object.fromEntries(entries);
}

/** @param {string} view @param {Record<string, unknown>} state */
export function writeState(view, state) {
  const fields = Object.entries(state)
    .filter(([, value]) => !Array.isArray(value) || value.length > 0)
    .map(([name, value]) => [name, typeof value === "string" ? value : JSON.stringify(value)]);
  fragments.set(view, `#${view}?${new URLSearchParams(fields)}`);
  cancelWrite();
  timer = setTimeout(() => history.replaceState(null, "", fragmentOf(view)), PAUSE_MS);
}

export function cancelWrite() {
  clearTimeout(timer);
}

/** Null when the view's text is too long for an address. @param {string} view */
export function linkTo(view) {
  return isTooLong(view) ? null : new URL(fragmentOf(view), location.href).href;
}
