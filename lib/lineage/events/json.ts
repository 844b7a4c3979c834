import { invalid, tooLarge } from "@/lib/model/common/errors";
import { parseJson } from "@/lib/platform/json";
import { checkJsonLimits, endOfString, nullNonFinite } from "@/lib/platform/json-limits";
import { MAX_BATCH_EVENTS, MAX_EVENT_NESTING, MAX_EVENT_VALUES } from "./limits";

const EVENT_LIMITS = { nesting: MAX_EVENT_NESTING, values: MAX_EVENT_VALUES };
/** Each event of a batch answers for itself. */
const NO_LIMITS = { nesting: Infinity, values: Infinity, keyLength: Infinity };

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
  // How deep the jobs or datasets lie, in the field of the event that is being passed.
  let holderDepth = -1;
  const values = checkJsonLimits(text, "The event", EVENT_LIMITS, 3, (at, depth, key, values) => {
    const mark = text[at];
    if (mark === ",") return;
    if (mark === "]" || mark === "}") {
      if (depth !== holderDepth || !open) return;
      facets.push({ start: open.start, end: at + 1, values: values - open.values });
      open = undefined;
    } else if (depth === 1) holderDepth = key < 0 || spells(text, key, "run") ? -1 : mark === "[" ? 3 : 2;
    else if (depth === holderDepth && mark === "{" && key >= 0 && spells(text, key, "facets"))
      open = { start: at, end: at, values };
  });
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
  let start = 1;
  let isClosed = false;
  checkJsonLimits(text, "The batch", NO_LIMITS, 1, (at, depth) => {
    if (isClosed || at === 0 || (depth === 1 && text[at] !== ",")) return;
    const item = text.slice(start, at).trim();
    start = at + 1;
    isClosed = depth === 0;
    if ((item || !isClosed) && items.push(item) > MAX_BATCH_EVENTS)
      throw tooLarge(`The batch is past the batch length limit of ${MAX_BATCH_EVENTS} events. Split it.`);
  });
  if (isClosed && start === text.length && text.endsWith("]")) return items;
  scanEvent(text);
  parseJson(nullNonFinite(body), "The batch");
  throw invalid("The batch is not a JSON list.");
}
