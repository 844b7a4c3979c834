import { randomUUID } from "node:crypto";
import { endOfString, nullNonFinite } from "@/lib/platform/json-limits";

/** Marks a number that travels as a string. No event can know it. */
const TAG = randomUUID();
const TAGGED = new RegExp(`"${TAG}([^"]*)"`, "g");

/** JavaScript would round some numbers, such as Iceberg's snapshot ids. */
function tagLongNumbers(text: string): string {
  const token = /"|-?\d[\d.eE+-]*/g;
  let [tagged, copied] = ["", 0];
  for (let match = token.exec(text); match; match = token.exec(text)) {
    if (match[0] === '"') token.lastIndex = endOfString(text, match.index) + 1;
    else if (String(Number(match[0])) !== match[0]) {
      tagged += `${text.slice(copied, match.index)}"${TAG}${match[0]}"`;
      copied = token.lastIndex;
    }
  }
  return tagged + text.slice(copied);
}

/** An event's text after `change`, which may alter the value that it is given. If nothing changes, the very same text. */
export function rewriteEvent(text: string, change: (event: unknown) => unknown): string {
  const event: unknown = JSON.parse(tagLongNumbers(nullNonFinite(text)));
  const before = JSON.stringify(event);
  const after = JSON.stringify(change(event));
  return after === before ? text : after.replace(TAGGED, "$1");
}
