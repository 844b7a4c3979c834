import { nullNonFinite } from "@/lib/lineage/events/json";
import { parseJson } from "@/lib/platform/json";

function attempt(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** JSON as tools write it: with Python's bare `NaN` and `Infinity`, or one value a line, which gives a list. */
export function parseToolJson(text: string, label: string): unknown {
  const strict = attempt(text);
  if (strict !== undefined) return strict;
  const finite = nullNonFinite(text);
  const lines = finite.split(/\r\n?|\n/);
  const filled = lines.filter((line) => line.trim());
  if (filled.length < 2 || attempt(filled[0] ?? "") === undefined) return parseJson(finite, label);
  return lines.flatMap((line, at) => (line.trim() ? [parseJson(line, `${label}, line ${at + 1},`)] : []));
}
