// From a model's tokens to the words that people read.

/** @import { Side } from "../js/searchlight.js" */

/**
 * @typedef {object} Word
 * @property {string} text
 * @property {string} name What to call it away from its neighbours.
 * @property {number[]} tokens Their positions.
 * @property {boolean} added By the server: a task prefix, a language token or the end mark.
 */

const SPACE = "␣";
const WORD_START = /^[▁Ġ]/;
const SPACED_LETTER = /^(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}])[\p{L}\p{M}\p{N}'’-]$/u;

/** A token without its word-start mark, or a visible space if that is all it is. @param {string} token */
function tokenText(token) {
  return token.replace(WORD_START, "") || SPACE;
}

/** A token out of context, where one that goes on with a word must look so. @param {string} token */
export function pieceText(token) {
  return /^\p{L}/u.test(token) && !WORD_START.test(token) ? `‑${token}` : tokenText(token);
}

/** The same for a run of tokens, where one that follows a lone space starts a word. @param {string[]} tokens */
export function pieceTexts(tokens) {
  return tokens.map((token, i) =>
    i > 0 && tokenText(tokens[i - 1]) === SPACE ? tokenText(token) : pieceText(token),
  );
}

/** The same again, but a lone space is named after the word that it starts. @param {string[]} tokens */
export function pieceNames(tokens) {
  return pieceTexts(tokens).map((text, i) => {
    if (text !== SPACE || i + 1 === tokens.length) return text;
    const rest = tokens.slice(i + 2);
    const end = rest.findIndex((token) => WORD_START.test(token) || !SPACED_LETTER.test([...token][0]));
    return `${SPACE} before ${tokenText(tokens[i + 1])}${(end < 0 ? rest : rest.slice(0, end)).join("")}`;
  });
}

/** A token that was not written, so that nothing follows it. @param {string} token */
export function candidateName(token) {
  return pieceText(token) === SPACE ? `${SPACE} (a space)` : pieceText(token);
}

/** @param {Side} side @returns {Word[]} */
function piecesOf(side) {
  const names = pieceNames(side.tokens);
  return pieceTexts(side.tokens).map((text, i) => ({
    text,
    name: names[i],
    tokens: [i],
    added: !side.spans[i],
  }));
}

/** @param {string} word @param {string} token @param {string} text The token's share of the sentence. */
function continues(word, token, text) {
  if (WORD_START.test(token)) return false;
  return !word || !text || (SPACED_LETTER.test([...word].at(-1) ?? "") && SPACED_LETTER.test([...text][0]));
}

/** Whole words, spelled as in `whole`, the text that the side's spans index.
 * @param {Side} side @param {string} whole @returns {Word[]} */
export function wordsOf(side, whole) {
  /** @type {Word[]} */
  const words = [];
  let end = 0;
  side.tokens.forEach((token, i) => {
    const span = side.spans[i];
    const text = span ? whole.slice(Math.max(end, span[0]), span[1]) : token.replace(WORD_START, " ");
    const last = words.at(-1);
    if (last && last.added === !span && (!span || continues(last.text, token, text))) {
      last.text += text;
      last.tokens.push(i);
    } else {
      words.push({ text, name: "", tokens: [i], added: !span });
    }
    end = Math.max(end, span?.[1] ?? 0);
  });
  for (const word of words) word.name = word.text = captionOf(word, side);
  return words;
}

/** @param {Word} word @param {Side} side */
function captionOf({ text, tokens, added }, side) {
  if (added && tokens[0] === 0 && tokens.length > 2) return "prefix";
  if (added && text === "</s>") return "end";
  return text.trim() || tokenText(side.tokens[tokens[0]]);
}

/** Both sides of a reply to `text`, as words or as their pieces.
 * @param {{source: Side, target: Side}} reply @param {string} text @param {boolean} pieces */
export function bothSides({ source, target }, text, pieces) {
  if (pieces) return { source: piecesOf(source), target: piecesOf(target) };
  return { source: wordsOf(source, text), target: wordsOf(target, target.text) };
}

/** The values that belong to a word's tokens. @template T @param {Word} word @param {T[]} values */
export const pick = (word, values) => word.tokens.map((token) => values[token]);
