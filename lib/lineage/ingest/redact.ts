import { groupBy } from "@/lib/model/common/group-by";
import { db } from "@/lib/platform/db/client";
import { readEvent } from "../events/event";
import { type Entry, readLogged, toEntry } from "../log/log";
import { withoutSensitive } from "../log/sensitive";

const MOST_EARLIER_EVENTS = 200;

/** A run's error often comes in an event that names no dataset, and before its start has reached the graph. */
async function withRunDatasets(entries: Entry[]): Promise<(Entry & { runDatasets?: string[] })[]> {
  const failed = new Set(entries.filter(({ event }) => event.run?.facets.has("errorMessage")));
  if (failed.size === 0) return entries;
  const runIds = [...failed].flatMap(({ runId }) => runId ?? []);
  const starts = await db().lineageEvent.findMany({
    where: { runId: { in: runIds }, type: "START" },
    take: MOST_EARLIER_EVENTS,
  });
  const logged = await readLogged(db(), starts).catch(() => []);
  const earlier = logged.map(({ runId, event }) => ({ runId, event: readEvent(event) }));
  const byRun = groupBy([...earlier, ...entries], ({ runId }) => runId);
  const named = new Map(
    [...new Set(runIds)].map((runId) => {
      const datasets = (byRun.get(runId) ?? []).flatMap(({ event }) => [...event.inputs, ...event.outputs]);
      return [runId, [...new Set(datasets.map(({ name }) => name))]];
    }),
  );
  return entries.map((entry) =>
    failed.has(entry) ? { ...entry, runDatasets: named.get(entry.runId ?? "") } : entry,
  );
}

/** These entries less the values of sensitive columns. Each keeps its id, so that a repeat counts once. */
export async function redactEntries(entries: Entry[]): Promise<Entry[]> {
  const masked = await withoutSensitive(db(), await withRunDatasets(entries));
  return entries.map((entry, at) => {
    const text = masked[at]?.text ?? entry.text;
    if (text === entry.text) return entry;
    const { event, room, bytes } = toEntry(text, entry.sender);
    return { ...entry, text, event, room, bytes };
  });
}
