import { randomUUID } from "node:crypto";
import { nullNonFinite, replaceBare } from "@/lib/platform/json-limits";

/** Marks a number that travels as a string. No event can know it. */
const TAG = randomUUID();
const TAGGED = new RegExp(`"${TAG}([^"]*)"`, "g");

/** JavaScript would round some numbers, such as Iceberg's snapshot ids. */
const tagLongNumbers = (text: string): string =>
  replaceBare(text, /-?\d[\d.eE+-]*/, (digits) =>
    String(Number(digits)) === digits ? undefined : `"${TAG}${digits}"`,
  );

/** An event's text after `change`, which may alter the value that it is given. If nothing changes, the very same text. */
export function rewriteEvent(text: string, change: (event: unknown) => unknown): string {
  const event: unknown = JSON.parse(tagLongNumbers(nullNonFinite(text)));
  const before = JSON.stringify(event);
  const after = JSON.stringify(change(event));
  return after === before ? text : after.replace(TAGGED, "$1");
}
