import { db } from "@/lib/platform/db";
import { type Entry, toEntry } from "../log";
import { withoutSensitive } from "../sensitive";

/** These entries less the values of sensitive columns. Each keeps its id, so that a repeat counts once. */
export async function discreetEntries(entries: Entry[]): Promise<Entry[]> {
  return (await withoutSensitive(db(), entries)).map((entry, at) =>
    entry === entries[at] ? entry : { ...toEntry(entry.text, entry.sender), id: entry.id },
  );
}
