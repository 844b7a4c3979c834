import { invalid, tooLarge } from "@/lib/platform/errors";
import { parseJson } from "@/lib/platform/json";
import { MAX_BATCH_EVENTS, MAX_EVENT_NESTING, MAX_EVENT_VALUES } from "../limits";

const [QUOTE, BACKSLASH, COMMA, OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = [...'"\\,[]{}'].map(
  (character) => character.charCodeAt(0),
);

/** The index of the quote that ends the string which opens at `start`. */
function endOfString(text: string, start: number): number {
  for (let end = text.indexOf('"', start + 1); end !== -1; end = text.indexOf('"', end + 1)) {
    let backslashes = 0;
    while (text.charCodeAt(end - 1 - backslashes) === BACKSLASH) backslashes++;
    if (backslashes % 2 === 0) return end;
  }
  return text.length;
}

/** Refuses what would be too costly to parse, before it is parsed. */
function checkLimits(text: string): void {
  let depth = 0;
  let values = 0;
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === QUOTE) at = endOfString(text, at);
    else if (code === CLOSE_LIST || code === CLOSE_OBJECT) depth--;
    else if (code === COMMA || code === OPEN_LIST || code === OPEN_OBJECT) {
      if (code !== COMMA && ++depth > MAX_EVENT_NESTING) {
        throw invalid(`The event's JSON is past the nesting limit of ${MAX_EVENT_NESTING} levels.`);
      }
      if (++values > MAX_EVENT_VALUES) {
        throw tooLarge(`The event is past the limit of ${MAX_EVENT_VALUES} JSON values. Send fewer facets.`);
      }
    }
  }
}

/** Python writes NaN and Infinity bare, which JSON does not allow. */
export function nullNonFinite(text: string): string {
  const token = /"|-?Infinity|NaN/g;
  const parts: string[] = [];
  let copied = 0;
  for (let match = token.exec(text); match; match = token.exec(text)) {
    if (match[0] === '"') token.lastIndex = endOfString(text, match.index) + 1;
    else {
      parts.push(text.slice(copied, match.index), "null".padEnd(match[0].length));
      copied = token.lastIndex;
    }
  }
  return parts.join("") + text.slice(copied);
}

/** For text that is known to be within the limits, as all text in the log is. */
export function parseLoggedJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return parseJson(nullNonFinite(text), "The event");
  }
}

export function parseEventJson(text: string): unknown {
  checkLimits(text);
  return parseLoggedJson(text);
}

/** The text of each item of a JSON list, unparsed, so that one bad event does not sink the rest. */
export function splitBatch(body: string): string[] {
  const text = body.trim();
  if (!text.startsWith("[")) throw invalid("A batch must be a JSON list: line 1 must begin with `[`.");
  const items: string[] = [];
  let depth = 0;
  let start = 1;
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === QUOTE) at = endOfString(text, at);
    else if (code === OPEN_LIST || code === OPEN_OBJECT) depth++;
    else if (code === CLOSE_LIST || code === CLOSE_OBJECT) depth--;

    if (depth === 0 || (depth === 1 && code === COMMA)) {
      const item = text.slice(start, at).trim();
      start = at + 1;
      if ((item || depth === 1) && items.push(item) > MAX_BATCH_EVENTS) {
        throw tooLarge(`The batch is past the batch length limit of ${MAX_BATCH_EVENTS} events. Split it.`);
      }
      if (depth === 0 && code === CLOSE_LIST && start === text.length) return items;
      if (depth === 0) break;
    }
  }
  checkLimits(text);
  parseJson(nullNonFinite(body), "The batch");
  throw invalid("The batch is not a JSON list.");
}
