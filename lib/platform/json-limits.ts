import { invalid, tooLarge } from "@/lib/model/common/errors";

/** A parsed value takes many times the room of its text, so bytes alone do not bound memory. */
export type JsonLimits = { nesting: number; values: number };

const MAX_KEY_LENGTH = 16_000;

export const QUOTE = 0x22;
export const COMMA = 0x2c;
export const COLON = 0x3a;
const BACKSLASH = 0x5c;
export const OPEN_LIST = 0x5b;
export const CLOSE_LIST = 0x5d;
export const OPEN_OBJECT = 0x7b;
export const CLOSE_OBJECT = 0x7d;

/** V8 hashes a longer text by its length alone, so many such keys take time by the square of their number. */
export function checkKeyLength(length: number, what: string): void {
  if (length > MAX_KEY_LENGTH)
    throw invalid(`${what} is past the key length limit of ${MAX_KEY_LENGTH} characters.`);
}

/** The index of the quote that ends the string which opens at `start`. */
export function endOfString(text: string, start: number): number {
  for (let end = text.indexOf('"', start + 1); end !== -1; end = text.indexOf('"', end + 1)) {
    let backslashes = 0;
    while (text.charCodeAt(end - 1 - backslashes) === BACKSLASH) backslashes++;
    if (backslashes % 2 === 0) return end;
  }
  return text.length;
}

/**
 * Refuses what would be too costly to parse, before it is parsed. Gives the count of values, by commas and
 * brackets, with those `counted` before.
 */
export function checkJsonLimits(text: string, what: string, limits: JsonLimits, counted = 0): number {
  let depth = 0;
  let values = counted;
  let stringLength = 0;
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === QUOTE) {
      const start = at;
      at = endOfString(text, start);
      stringLength = at - start - 1;
    } else if (code === COLON) checkKeyLength(stringLength, what);
    else if (code === CLOSE_LIST || code === CLOSE_OBJECT) depth--;
    else if (code === COMMA || code === OPEN_LIST || code === OPEN_OBJECT) {
      if (code !== COMMA && ++depth > limits.nesting) {
        throw invalid(`${what} is past the nesting limit of ${limits.nesting} levels.`);
      }
      if (++values > limits.values) {
        throw tooLarge(`${what} is past the limit of ${limits.values} JSON values. Send less at once.`);
      }
    }
  }
  return values;
}

/** Python writes NaN and Infinity bare, which JSON does not allow. */
function replaceNonFinite(text: string, replacement: (word: string) => string): string {
  const token = /"|-?Infinity|NaN/g;
  const parts: string[] = [];
  let copied = 0;
  for (let match = token.exec(text); match; match = token.exec(text)) {
    if (match[0] === '"') token.lastIndex = endOfString(text, match.index) + 1;
    else {
      const before = text.slice(copied, match.index);
      // Two with nothing to part them are no JSON anyway, and the limit on values has not counted them.
      if (copied > 0 && !/[,[{]/.test(before)) break;
      parts.push(before + replacement(match[0]));
      copied = token.lastIndex;
    }
  }
  return parts.join("") + text.slice(copied);
}

export const nullNonFinite = (text: string): string =>
  replaceNonFinite(text, (word) => "null".padEnd(word.length));

/** For where null would mean something else, such as no bound. */
export const quoteNonFinite = (text: string): string => replaceNonFinite(text, (word) => `"${word}"`);
