import type { AuditSubject } from "@/lib/audits/audit-version";
import { historyBefore } from "@/lib/audits/checks/anomaly/history";
import type { Prisma, Publish } from "@/lib/generated/prisma/client";
import { notFound } from "@/lib/model/common/errors";
import { Definition } from "@/lib/model/pipelines/definition";
import { schemasOf, scopeOf } from "@/lib/model/pipelines/table-id";
import { definitionAt } from "@/lib/pipelines/pipelines";
import { readBatched } from "@/lib/platform/db/batched";
import { db, lockName, type Tx, transaction } from "@/lib/platform/db/client";
import type { Branch, Opaque, Version } from "@/lib/stores/store";
import { loadStore } from "@/lib/stores/stores";
import { withManifestOf } from "./dbt-builds";
import type { Target } from "./schemas";

export async function findPublish(tx: Tx, id: string): Promise<Publish> {
  const publish = await tx.publish.findUnique({ where: { id } });
  if (!publish) throw notFound(`There is no publish with the id \`${id}\`.`);
  return publish;
}

/** For a route's token rule. */
export async function pipelineOfPublish({ id }: { id: string }): Promise<string> {
  return (await findPublish(db(), id)).pipelineName;
}

/** For a route's rule on tokens that are limited to dry runs. */
export async function isDryRun({ id }: { id: string }): Promise<boolean> {
  return (await findPublish(db(), id)).dryRun;
}

/**
 * Every change to a publish first locks each of its schemas. It holds them for a few statements, and in return can
 * reason about them with no race. Take all that a transaction needs in one call, which keeps the order.
 */
export async function lockTarget(tx: Tx, ...places: Target[]): Promise<void> {
  const names = places.flatMap((place) => schemasOf(place).map((schema) => `${place.storeName}\0${schema}`));
  for (const name of [...new Set(names)].sort()) await lockName(tx, "target", ...name.split("\0"));
}

/** Runs `work` in a transaction that holds the publish's target, on the publish as it is by then. */
export function withPublish<T>(id: string, work: (tx: Tx, publish: Publish) => Promise<T>): Promise<T> {
  return transaction(async (tx) => {
    await lockTarget(tx, await findPublish(tx, id));
    return work(tx, await findPublish(tx, id));
  });
}

export function branchesOf({ target, branch, branches }: Publish): Record<string, string> {
  return { [target]: branch, ...(branches as Record<string, string>) };
}

export function branchOf(publish: Publish): Branch {
  const { id, branch: name, branchRef, attached } = publish;
  return {
    ...scopeOf(publish),
    id,
    name,
    branches: branchesOf(publish),
    ref: branchRef as Opaque | null,
    attached,
  };
}

export function versionOf({ id, version }: Publish): Version {
  if (!version) throw new Error(`Publish ${id} has no version`);
  return version as Version;
}

/** The definition that a dry run follows in place of the saved one, if it has one. */
export function unsavedDefinitionOf({ unsavedDefinition }: Publish): Definition | undefined {
  return unsavedDefinition ? Definition.parse(unsavedDefinition) : undefined;
}

/** The definition that a publish's current audit follows. */
export async function auditedDefinition(tx: Tx, publish: Publish): Promise<Definition> {
  const policy =
    unsavedDefinitionOf(publish) ?? (await definitionAt(tx, publish.pipelineName, publish.revision));
  return withManifestOf(tx, publish, policy);
}

export async function subjectOf(publish: Publish): Promise<AuditSubject> {
  const [store, definition] = await Promise.all([
    loadStore(publish.storeName),
    auditedDefinition(db(), publish),
  ]);
  return {
    store,
    definition,
    ...scopeOf(publish),
    version: versionOf(publish),
    history: historyBefore(db(), publish),
  };
}

/** The audits whose results stand: the latest that Tidegate ran, and every one that a tool reported. */
export function currentAudits(publishes: readonly Pick<Publish, "id" | "auditId">[]): Prisma.AuditWhereInput {
  return {
    OR: [
      { id: { in: publishes.flatMap(({ auditId }) => auditId ?? []) } },
      { publishId: { in: publishes.map(({ id }) => id) }, kind: "reported" },
    ],
  };
}

export function unpassedResults(tx: Tx, { id, auditId }: Pick<Publish, "id" | "auditId">) {
  return readBatched(
    tx,
    { id, auditId },
    {
      name: ["unpassed"],
      all: (publishes) =>
        tx.result.findMany({
          where: { audit: currentAudits(publishes), status: { not: "pass" } },
          omit: { sample: true, anomaly: true, reads: true },
          include: { audit: { select: { publishId: true } } },
          orderBy: { id: "asc" },
        }),
      isFor: (publish) => (row) => row.audit.publishId === publish.id,
    },
  );
}

/** The standing results that block, waived or not. Without their messages, which can quote the data. */
export function blockingResults(tx: Tx, publish: Pick<Publish, "id" | "auditId">) {
  return tx.result.findMany({
    where: { audit: currentAudits([publish]), blocking: true, status: { notIn: ["pass", "warn"] } },
    select: { table: true, name: true },
  });
}

/** Shows what slow work is doing, unless the publish has moved on. */
export async function reportProgress(
  { id, state, auditId }: Publish,
  progress: string | null,
): Promise<void> {
  await db().publish.updateMany({ where: { id, state, auditId }, data: { progress } });
}
