// Which way a text runs. The browser's own rule goes by the first letter, so one foreign name turns a sentence round.

/** @typedef {"ltr" | "rtl"} Direction */

const RIGHT_TO_LEFT_SCRIPTS = ["Adlm", "Arab", "Hebr", "Mand", "Nkoo", "Rohg", "Samr", "Syrc", "Thaa"];
const RIGHT_TO_LEFT = new RegExp(RIGHT_TO_LEFT_SCRIPTS.map((script) => `\\p{sc=${script}}`).join("|"), "u");
const SAMPLE = 2000;

/** Undefined for a word without letters. @param {string} word @returns {Direction | undefined} */
function directionOfWord(word) {
  const letter = word.match(/\p{L}/u)?.[0];
  if (letter) return RIGHT_TO_LEFT.test(letter) ? "rtl" : "ltr";
}

/** @param {string} language @returns {Direction | undefined} */
function directionOfLanguage(language) {
  try {
    const { script } = new Intl.Locale(language.replace("_", "-")).maximize();
    if (script) return RIGHT_TO_LEFT_SCRIPTS.includes(script) ? "rtl" : "ltr";
  } catch {
    return undefined; // "auto", or a model's own code.
  }
}

/** That of the language, unless no word runs that way; then that of most words.
 * @param {string} text @param {string} language @returns {Direction} */
export function directionOf(text, language) {
  const words = text.slice(0, SAMPLE).split(/\s+/);
  const found = words.flatMap((word) => directionOfWord(word) ?? []);
  const expected = directionOfLanguage(language);
  if (expected && (found.length === 0 || found.includes(expected))) return expected;
  return 2 * found.filter((direction) => direction === "rtl").length > found.length ? "rtl" : "ltr";
}

/** The indices of a line's words from left to right. A run in the other direction keeps its own order.
 * @param {{text: string, added?: boolean}[]} words @param {Direction} line */
export function leftToRight(words, line) {
  /** @type {number[]} */
  const order = [];
  let [runStart, runEnd] = [-1, -1];
  const turnRun = () => {
    if (runStart >= 0) order.splice(runStart, 0, ...order.splice(runStart, runEnd + 1 - runStart).reverse());
    runStart = -1;
  };
  for (const [index, { text, added }] of words.entries()) {
    order.push(index);
    const own = added ? line : directionOfWord(text);
    if (own === line) turnRun();
    else if (own && runStart < 0) runStart = index;
    if (own || /\p{N}/u.test(text)) runEnd = index; // A number belongs with the word before it.
  }
  turnRun();
  return line === "rtl" ? order.reverse() : order;
}
