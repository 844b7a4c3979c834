import { invalid, tooLarge } from "@/lib/model/common/errors";
import { parseJson } from "@/lib/platform/json";
import {
  CLOSE_LIST,
  CLOSE_OBJECT,
  COLON,
  COMMA,
  checkKeyLength,
  endOfString,
  nullNonFinite,
  OPEN_LIST,
  OPEN_OBJECT,
  QUOTE,
} from "@/lib/platform/json-limits";
import { MAX_BATCH_EVENTS, MAX_EVENT_NESTING, MAX_EVENT_VALUES } from "../log/limits";

/** Whether the string that opens at `start` is this word, however it is escaped. */
function spells(text: string, start: number, word: string): boolean {
  const written = text.slice(start + 1, endOfString(text, start));
  if (!written.includes("\\u00")) return written === word;
  return (
    written.replace(/\\u(00[\da-f]{2})/gi, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16))) === word
  );
}

/** A part of a text, and about how many JSON values it holds. */
export type Span = { start: number; end: number; values: number };

/**
 * Finds the `facets` object of the job and of each dataset, without parsing. On the way it refuses what would be too
 * costly to parse.
 */
export function scanEvent(text: string): { facets: Span[]; values: number } {
  const facets: Span[] = [];
  let open: Span | undefined;
  let [depth, values, lastString, stringLength, key] = [0, 0, -1, 0, -1];
  // How deep the jobs or datasets lie, in the field of the event that is being passed.
  let holderDepth = -1;
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === QUOTE) {
      lastString = at;
      at = endOfString(text, at);
      stringLength = at - lastString - 1;
    } else if (code === COLON) {
      if (lastString >= 0) checkKeyLength(stringLength, "The event's JSON");
      key = lastString;
      lastString = -1;
    } else if (code === CLOSE_LIST || code === CLOSE_OBJECT) {
      if (--depth === holderDepth && open) {
        facets.push({ start: open.start, end: at + 1, values: values - open.values });
        open = undefined;
      }
    } else if (code === COMMA || code === OPEN_LIST || code === OPEN_OBJECT) {
      if (code !== COMMA) {
        if (depth === 1) holderDepth = key < 0 || spells(text, key, "run") ? -1 : code === OPEN_LIST ? 3 : 2;
        else if (depth === holderDepth && code === OPEN_OBJECT && key >= 0 && spells(text, key, "facets")) {
          open = { start: at, end: at, values };
        }
        if (++depth > MAX_EVENT_NESTING) {
          throw invalid(`The event's JSON is past the nesting limit of ${MAX_EVENT_NESTING} levels.`);
        }
      }
      if (++values > MAX_EVENT_VALUES) {
        throw tooLarge(`The event is past the limit of ${MAX_EVENT_VALUES} JSON values. Send fewer facets.`);
      }
      key = -1;
    }
  }
  return { facets, values };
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
  scanEvent(text);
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
  scanEvent(text);
  parseJson(nullNonFinite(body), "The batch");
  throw invalid("The batch is not a JSON list.");
}
