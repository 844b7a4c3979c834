import type { Tx } from "@/lib/platform/db/client";
import { branchesIn } from "../events/branches";
import { type LineageEvent, readEvent } from "../events/event";
import { ancestorsOf } from "../events/facets";
import { nodeId, runKey } from "../events/names";
import { parseEvent } from "../events/parse";
import { testedDatasets, unplacedTests } from "../events/tests";
import { type Entry, unpackChunk } from "../log/log";

// An event may give a run's tests and leave its datasets to an earlier event, of that run or of its parent.

const NOWHERE =
  "Its tests count nowhere: neither it nor an earlier event of its run or its parent names a dataset. List the tested table among its inputs.";
const MOST_EVENTS_READ = 20;

type Read = { event: LineageEvent; branches: string[] };

async function loggedEvents(tx: Tx, runId: string, lastChunk?: number): Promise<LineageEvent[]> {
  const rows = await tx.lineageEvent.findMany({
    where: { runId, chunkId: { lte: lastChunk }, fault: null },
    orderBy: [{ chunkId: "asc" }, { start: "asc" }],
    take: MOST_EVENTS_READ,
  });
  const chunks = await tx.lineageChunk.findMany({
    where: { id: { in: rows.map(({ chunkId }) => chunkId) } },
  });
  const events: LineageEvent[] = [];
  for (const { id, body } of chunks) {
    const bytes = await unpackChunk(body);
    for (const { start, length } of rows.filter(({ chunkId }) => chunkId === id))
      events.push(readEvent(parseEvent(bytes.toString("utf8", start, start + length)).value));
  }
  return events;
}

/** Gives the event the dataset that its run, or else its parent, is about. False if there is none. */
async function borrowDataset(
  read: Read,
  eventsOf: (runId: string) => Promise<LineageEvent[]>,
): Promise<boolean> {
  const { event } = read;
  const { job, run } = event;
  if (!job || !run) return false;
  for (const one of [{ job, runId: run.runId }, ancestorsOf(run.facets).parent]) {
    const events = one ? await eventsOf(runKey(nodeId("job", one.job), one.runId)) : [];
    const [inputs, outputs] = [
      events.flatMap((other) => other.inputs),
      events.flatMap((other) => other.outputs),
    ];
    const tested = testedDatasets({ ...event, inputs, outputs }).at(-1);
    if (!tested) continue;
    event.dataset = { ...tested, facets: new Map(), runFacets: new Map(), tests: unplacedTests(event) };
    read.branches = [...read.branches, ...branchesIn(tested.name)];
    return true;
  }
  return false;
}

/** Call this before the sender's authority is checked, which goes by the datasets that its events assert on. */
export async function placeArrivingTests(tx: Tx, entries: readonly Entry[]): Promise<void> {
  for (const entry of entries.filter(({ event }) => unplacedTests(event).length > 0)) {
    const eventsOf = async (runId: string) => [
      ...(await loggedEvents(tx, runId)),
      ...entries.flatMap((other) => (other.runId === runId ? other.event : [])),
    ];
    if (!(await borrowDataset(entry, eventsOf))) entry.doubts.unshift(NOWHERE);
  }
}

/** Does the same for events that were read back from the log. What counted nowhere on arrival never does. */
export async function placeLoggedTests(
  tx: Tx,
  events: readonly (Read & { id: string; chunk: number })[],
): Promise<void> {
  for (const logged of events.filter(({ event }) => unplacedTests(event).length > 0)) {
    if (!(await tx.lineageEvent.count({ where: { id: logged.id, doubts: { array_contains: [NOWHERE] } } })))
      await borrowDataset(logged, (runId) => loggedEvents(tx, runId, logged.chunk));
  }
}
