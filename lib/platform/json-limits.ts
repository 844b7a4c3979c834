import { invalid, tooLarge } from "@/lib/model/common/errors";

// Parsers build or decode what they read. This file only steps over strings, so it can refuse a text before that cost.

/** A parsed value takes many times the room of its text, so bytes alone do not bound memory. */
export type JsonLimits = { nesting: number; values: number; keyLength?: number; counted?: number };

/** V8 hashes a longer text by its length alone, so many such keys take time by the square of their number. */
const MAX_KEY_LENGTH = 16_000;

const [QUOTE, COMMA, COLON, BACKSLASH] = [0x22, 0x2c, 0x3a, 0x5c];
const [OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = [0x5b, 0x5d, 0x7b, 0x7d];

/** The index of the quote that ends the string which opens at `start`. */
export function endOfString(text: string, start: number): number {
  for (let end = text.indexOf('"', start + 1); end !== -1; end = text.indexOf('"', end + 1)) {
    let backslashes = 0;
    while (text.charCodeAt(end - 1 - backslashes) === BACKSLASH) backslashes++;
    if (backslashes % 2 === 0) return end;
  }
  return text.length;
}

/** A bracket or a comma, inside `depth` lists and objects. `key` is where the key before it opens, or -1. */
type OnMark = (at: number, depth: number, key: number, values: number) => void;

/**
 * Refuses what would be too costly to parse. Gives the count of values, by commas and brackets, with those that were
 * `counted` before. `onMark` hears of the marks down to the depth `within`.
 */
export function checkJsonLimits(
  text: string,
  what: string,
  { nesting, values: most, keyLength = MAX_KEY_LENGTH, counted = 0 }: JsonLimits,
  within = -1,
  onMark?: OnMark,
): number {
  let [depth, values, opened, closed, key] = [0, counted, -1, -1, -1];
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === QUOTE) {
      opened = at;
      at = closed = endOfString(text, at);
    } else if (code === COLON) {
      if (closed - opened - 1 > keyLength)
        throw invalid(`${what} is past the key length limit of ${keyLength} characters.`);
      key = opened;
      opened = closed = -1;
    } else if (code === CLOSE_LIST || code === CLOSE_OBJECT) {
      if (--depth <= within) onMark?.(at, depth, -1, values);
    } else if (code === COMMA || code === OPEN_LIST || code === OPEN_OBJECT) {
      if (depth <= within) onMark?.(at, depth, key, values);
      if (code !== COMMA && ++depth > nesting)
        throw invalid(`${what} is past the nesting limit of ${nesting} levels.`);
      if (++values > most)
        throw tooLarge(`${what} is past the limit of ${most} JSON values. Send less at once.`);
      key = -1;
    }
  }
  return values;
}

/** Replaces the values that match `word` and lie outside strings, where `replacement` gives something. */
export function replaceBare(
  text: string,
  word: RegExp,
  replacement: (word: string) => string | undefined,
): string {
  const token = new RegExp(`"|${word.source}`, "g");
  const parts: string[] = [];
  let copied = 0;
  for (let match = token.exec(text); match; match = token.exec(text)) {
    if (match[0] === '"') token.lastIndex = endOfString(text, match.index) + 1;
    const replaced = match[0] !== '"' && replacement(match[0]);
    if (!replaced) continue;
    const before = text.slice(copied, match.index);
    // Two with nothing to part them are no JSON anyway, and the limit on values has not counted them.
    if (copied > 0 && !/[,[{]/.test(before)) break;
    parts.push(before + replaced);
    copied = token.lastIndex;
  }
  return parts.join("") + text.slice(copied);
}

/** Python writes these bare, which JSON does not allow. */
const NON_FINITE = /-?Infinity|NaN/;

export const nullNonFinite = (text: string): string =>
  replaceBare(text, NON_FINITE, (word) => "null".padEnd(word.length));

/** For where null would mean something else, such as no bound. */
export const quoteNonFinite = (text: string): string => replaceBare(text, NON_FINITE, (word) => `"${word}"`);
