import type { NewResult, Status } from "@/lib/audits/results";
import { lockName, type Tx } from "@/lib/platform/db";
import { newId, sha256 } from "@/lib/platform/ids";
import { type Outcome, overlap, spansOf } from "./spans";

/** What was checked. Sources that give a dataset the same `key` share its incidents. */
export type ObservedDataset = {
  key: readonly (string | null)[];
  name: string | null;
  pipeline: string | null;
};

/** A warning or a skipped check neither opens an incident nor ends one. */
const PASSED: Partial<Record<Status, boolean>> = { pass: true, fail: false, error: false };

const subjectOf = ({ key }: ObservedDataset): string => sha256(JSON.stringify(key));

/** Where results came from: a lineage event names a dataset in its namespace, and a file a pipeline's table. */
export type ResultOwner = { pipelineName: string | null; datasetNamespace?: string | null };

export function datasetOfResult(owner: ResultOwner, table: string | null): ObservedDataset {
  const { pipelineName: pipeline, datasetNamespace: namespace } = owner;
  return {
    key: namespace ? ["dataset", namespace, table] : ["pipeline", pipeline, table],
    name: table,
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
  await tx.observation.createMany({
    data: outcomes.map((outcome) => ({ ...outcome, subject, pipelineName })),
  });
  const earliest = new Date(outcomes.reduce((time, { at }) => Math.min(time, at.getTime()), Infinity));
  await replayIncidents(tx, dataset, earliest);
}

/** Takes back a failure that turned out to be on record elsewhere too. */
export async function withdrawFailures(
  tx: Tx,
  dataset: ObservedDataset,
  check: string,
  at: Date,
): Promise<void> {
  const subject = subjectOf(dataset);
  await lockName(tx, "observed", subject);
  await tx.observation.deleteMany({ where: { subject, check, at, passed: false } });
  await replayIncidents(tx, dataset, at);
}

async function replayIncidents(tx: Tx, dataset: ObservedDataset, earliest: Date): Promise<void> {
  const subject = subjectOf(dataset);
  const pipelineName = dataset.pipeline;
  // Nothing was failing just before an incident opened, so the replay can begin there.
  const affected = await tx.incident.findMany({
    where: { kind: "observed", subject, OR: [{ endedAt: null }, { endedAt: { gte: earliest } }] },
    orderBy: { openedAt: "asc" },
  });
  const since = affected[0] && affected[0].openedAt < earliest ? affected[0].openedAt : earliest;
  const spans = spansOf(await tx.observation.findMany({ where: { subject, at: { gte: since } } }));

  // An incident that a late result only stretches or shortens keeps its id.
  const unmatched = new Set(affected);
  const matches = spans.map((span) => {
    const incident = [...unmatched].find((candidate) => overlap(candidate, span));
    if (incident) unmatched.delete(incident);
    return { span, incident };
  });
  if (unmatched.size > 0) {
    await tx.incident.deleteMany({ where: { id: { in: [...unmatched].map(({ id }) => id) } } });
  }
  const fixed = {
    kind: "observed",
    cause: "failed_check",
    subject,
    pipelineName,
    dataset: dataset.name,
  } as const;
  for (const { span, incident } of matches) {
    if (incident) await tx.incident.update({ where: { id: incident.id }, data: span });
    else await tx.incident.create({ data: { id: newId(), ...fixed, ...span } });
  }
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
