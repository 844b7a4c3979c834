import { alertObserved } from "@/lib/alerts/incidents";
import type { NewResult, Status } from "@/lib/audits/results";
import type { Incident } from "@/lib/generated/prisma/client";
import { lockName, type Tx } from "@/lib/platform/db";
import { groupBy } from "@/lib/platform/group-by";
import { newId, sha256 } from "@/lib/platform/ids";
import { storableJson } from "@/lib/platform/text";
import { handBackEntries, mergeIncident, withdrawIncident } from "./incidents/reshape";
import { type Outcome, spanOf, spansOf } from "./spans";

/** What was checked. Sources that give a dataset the same `key` share its incidents. */
export type ObservedDataset = {
  key: readonly (string | null)[];
  name: string | null;
  namespace?: string | null;
  pipeline: string | null;
};

/** A warning or a skipped check neither opens an incident nor ends one. */
const PASSED: Partial<Record<Status, boolean>> = { pass: true, fail: false, error: false };

export const subjectOf = ({ key }: ObservedDataset): string => sha256(JSON.stringify(key));

/** Where results came from: a lineage event names a dataset in its namespace, and a file a pipeline's table. */
export type ResultOwner = { pipelineName: string | null; datasetNamespace?: string | null };

export function datasetOfResult(owner: ResultOwner, table: string | null): ObservedDataset {
  const { pipelineName: pipeline, datasetNamespace: namespace } = owner;
  return {
    key: namespace ? ["dataset", namespace, table] : ["pipeline", pipeline, table],
    name: table,
    namespace,
    pipeline,
  };
}

/** Records outcomes at their event time, and makes the dataset's incidents agree with all of them. */
export async function observeDataset(
  tx: Tx,
  dataset: ObservedDataset,
  outcomes: readonly Outcome[],
): Promise<void> {
  if (outcomes.length === 0) return;
  const subject = subjectOf(dataset);
  const pipelineName = dataset.pipeline;
  await lockName(tx, "observed", subject);
  await tx.$executeRaw`
    INSERT INTO observations (subject, pipeline, at, check_name, passed)
    SELECT ${subject}, ${pipelineName}, at, "check", passed
    FROM json_to_recordset(${storableJson(outcomes)}::text::json) AS given(at timestamptz, "check" text, passed boolean)`;
  const earliest = new Date(outcomes.reduce((time, { at }) => Math.min(time, at.getTime()), Infinity));
  await replayIncidents(tx, dataset, earliest);
}

/** Takes back a failure that turned out to be on record elsewhere too: as a result for the dataset `heir`. */
export async function withdrawFailures(
  tx: Tx,
  dataset: ObservedDataset,
  { check, at, heir }: { check: string; at: Date; heir: ObservedDataset },
): Promise<void> {
  const subject = subjectOf(dataset);
  await lockName(tx, "observed", subject);
  await tx.observation.deleteMany({ where: { subject, check, at, passed: false } });
  for (const incident of await replayIncidents(tx, dataset, at)) {
    await withdrawIncident(tx, incident, subjectOf(heir));
  }
}

/** Gives the incidents that no failure is left to account for. */
async function replayIncidents(tx: Tx, dataset: ObservedDataset, earliest: Date): Promise<Incident[]> {
  const subject = subjectOf(dataset);
  // Nothing was failing just before an incident opened, so the replay can begin there.
  const affected = await tx.incident.findMany({
    where: { kind: "observed", subject, OR: [{ endedAt: null }, { endedAt: { gte: earliest } }] },
    orderBy: { openedAt: "asc" },
  });
  const since = affected[0] && affected[0].openedAt < earliest ? affected[0].openedAt : earliest;
  const outcomes = await tx.observation.findMany({ where: { subject, at: { gte: since } } });
  if (affected.length === 0 && outcomes.every(({ passed }) => passed)) return [];
  const closings = await tx.incidentEntry.findMany({
    where: { kind: "close", at: { gte: since }, incident: { kind: "observed", subject } },
  });
  const spans = spansOf(
    outcomes,
    closings.map(({ at }) => at),
  );
  const became = groupBy(affected, (incident) => spanOf(incident, spans));

  const fixed = {
    kind: "observed",
    cause: "failed_check",
    subject,
    pipelineName: dataset.pipeline,
    dataset: dataset.name,
    datasetNamespace: dataset.namespace,
  } as const;
  const stored: Incident[] = [];
  for (const span of spans) {
    const [incident, ...merged] = became.get(span)?.toReversed() ?? [];
    if (!incident) {
      stored.push(await tx.incident.create({ data: { id: newId(), ...fixed, ...span } }));
      continue;
    }
    for (const other of merged) await mergeIncident(tx, other, incident);
    if (incident.openedAt < span.openedAt) await handBackEntries(tx, incident, span.openedAt, stored);
    stored.push(await tx.incident.update({ where: { id: incident.id }, data: span }));
  }
  await alertObserved(tx, stored, affected);
  return became.get(undefined) ?? [];
}

/** Call this in the transaction that stores results which belong to no publish. */
export async function observeResults(
  tx: Tx,
  owner: ResultOwner,
  results: readonly NewResult[],
  receivedAt: Date,
): Promise<void> {
  const byTable = new Map<string | null, Outcome[]>();
  for (const { table, name, status, counted = true, at = receivedAt } of results) {
    const passed = PASSED[status];
    if (!counted || passed === undefined) continue;
    if (!byTable.has(table)) byTable.set(table, []);
    byTable.get(table)?.push({ check: name, at, passed });
  }
  // Two reports that list their tables in different orders would otherwise deadlock.
  await lockName(tx, "observed pipeline", owner.pipelineName ?? "");
  for (const [table, outcomes] of byTable) {
    await observeDataset(tx, datasetOfResult(owner, table), outcomes);
  }
}
