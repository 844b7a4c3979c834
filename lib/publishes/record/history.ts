import { partition } from "es-toolkit";
import { Prisma, type Publish } from "@/lib/generated/prisma/client";
import type { TableRead } from "@/lib/model/audits/results";
import { listNames, namesOf } from "@/lib/model/common/text";
import { idIn, schemasOf, scopeOf } from "@/lib/model/pipelines/table-id";
import { readBatched } from "@/lib/platform/db/batched";
import { oncePerSnapshot, type Tx } from "@/lib/platform/db/client";
import { readStoreInfo } from "@/lib/stores/stores";
import { newestSql, type Target, touchingSql, WANTED_ID, wantedSql } from "./schemas";

/**
 * The last operation that took effect on these schemas: the base of a branch that is cut now. One that is still
 * under way in another of them may be older than that, and must count as later.
 */
export async function currentBase(tx: Tx, place: Target): Promise<bigint> {
  const [{ base }] = await tx.$queryRaw<[{ base: bigint }]>`
    SELECT least(coalesce(max(applied.seq), 0), (
      SELECT min(seq) - 1 FROM operations WHERE ${touchingSql(place)} AND state IN ('started', 'unknown'))) AS base
    FROM unnest(${schemasOf(place)}::text[]) wanted (schema),
         ${newestSql("operations", place.storeName, Prisma.sql`state = 'applied'`)} applied`;
  return base;
}

export async function tablesOf(
  tx: Tx,
  { id }: Publish,
  where: Prisma.PublishTableWhereInput = {},
): Promise<string[]> {
  const tables = await readBatched(tx, id, {
    name: ["tables", where],
    all: (ids) =>
      tx.publishTable.findMany({
        where: { ...where, publishId: { in: [...ids] } },
        select: { publishId: true, name: true },
        orderBy: { name: "asc" },
      }),
    isFor: (one) => (row) => row.publishId === one,
  });
  return namesOf(tables);
}

const DEEDS = {
  publish: "the publish of",
  rollback: "the rollback of",
  adopt: "the adoption",
  eject: "the ejection",
  retire: "its retirement",
};

/** The load modes that leave a table's other rows alone. Whether two of them clash is the store's to say. */
export const BY_ROW = ["upsert", "partition", "append"];

/** Why a publish is stale: a table that it would replace whole has changed since its base. */
export async function whyStale(tx: Tx, publish: Publish): Promise<string | undefined> {
  const tables = await tablesOf(tx, publish, { load: { notIn: BY_ROW } });
  const [later] = await tx.$queryRaw<{ kind: keyof typeof DEEDS; key: string; changed: string[] }[]>`
    SELECT kind::text, (SELECT key FROM publishes WHERE id = one.publish_id), changed
    FROM operations one,
         LATERAL (SELECT array_agg(wanted.id ORDER BY array_position(one.tables, ${WANTED_ID})) AS changed
                  FROM ${wantedSql(publish, tables)} WHERE ${WANTED_ID} = ANY(one.tables)) shared
    WHERE ${touchingSql(publish)} AND state = 'applied' AND seq > ${publish.base} AND changed IS NOT NULL
    ORDER BY seq DESC LIMIT 1`;
  if (!later) return undefined;
  const key = later.kind === "publish" || later.kind === "rollback" ? ` \`${later.key}\`` : "";
  return `${listNames(later.changed, 3)} changed after this branch was cut, by ${DEEDS[later.kind]}${key}.`;
}

/** Why a key cannot be appended: its rows are in the table already. */
export async function whyAppended(
  tx: Tx,
  { pipelineName, key, storeName, site, target }: Publish,
): Promise<string | undefined> {
  const live = await tx.publishTable.findFirst({
    where: {
      load: "append",
      publish: { pipelineName, key, storeName, site, target, state: { in: ["published", "rolling_back"] } },
    },
    select: { name: true },
  });
  return live
    ? `The rows of \`${key}\` are already in \`${live.name}\`. Roll that publish back first, or use another key.`
    : undefined;
}

/**
 * The blocking checks of the current audit that read a table which may have changed since: by one of our
 * operations or, where the publish waited for a person, by whoever else writes to its deltas' tables.
 */
export async function outdatedChecks(
  tx: Tx,
  { id, auditId, storeName, target, schemas }: Publish,
): Promise<{ table: string | null; name: string }[]> {
  return tx.$queryRaw`
    SELECT table_name AS "table", name FROM results
    JOIN audits ON audits.id = audit_id
    WHERE audit_id = ${auditId} AND blocking AND (EXISTS (
      SELECT FROM jsonb_array_elements(reads) AS read
      JOIN operations o ON o.store = ${storeName} AND (o.target = read->>'target' OR o.schemas <> '{}')
        AND table_id(o.target, o.schemas, read->>'target', read->>'table') = ANY(o.tables)
      WHERE o.publish_id <> ${id} AND o.state <> 'refused' AND coalesce(o.settled_at >= audits.started_at, true))
    OR EXISTS (SELECT FROM approvals WHERE publish_id = ${id}) AND EXISTS (
      SELECT FROM jsonb_array_elements(reads) AS read
      JOIN publish_tables t ON t.publish_id = ${id}
      WHERE t.name = table_id(${target}, ${schemas}::text[], read->>'target', read->>'table') AND t.load = ANY(${BY_ROW})))`;
}

/** Of these tables, the ones that no pipeline publishes, and that therefore have no version. */
export async function unversioned(
  tx: Tx,
  storeName: string,
  reads: readonly TableRead[],
): Promise<TableRead[]> {
  if (reads.length === 0) return [];
  const published = await tx.pipelineTable.findMany({
    where: {
      name: { in: reads.flatMap(({ target, table }) => [table, `${target}.${table}`]) },
      pipeline: { storeName },
    },
    select: { name: true, pipeline: { select: { target: true, schemas: true } } },
  });
  return reads.filter(
    ({ target, table }) =>
      !published.some(
        ({ name, pipeline }) => name === idIn(scopeOf(pipeline), { schema: target, name: table }),
      ),
  );
}

export type LivePublish = { table: string; id: string; pipeline: string; key: string; publishedAt: Date };

/**
 * For each table, the newest publish that is live, or that was live just before operation `before`. One that was
 * rolled back still is for the tables that it kept.
 */
export async function livePublishes(
  tx: Tx,
  place: Target,
  tables: readonly string[],
  before = 2n ** 62n,
  withKept = true,
): Promise<LivePublish[]> {
  if (tables.length === 0) return [];
  const hasIt = Prisma.sql`live_seq < ${before}
    AND EXISTS (SELECT FROM publish_tables WHERE publish_id = one.id AND name = ${WANTED_ID} AND NOT retired)`;
  const query = Prisma.sql`
    SELECT wanted.id AS "table", newest.id, pipeline, key, published_at AS "publishedAt"
    FROM ${wantedSql(place, tables)}, LATERAL (
      SELECT id, pipeline, key, published_at, live_seq FROM ${newestSql("publishes", place.storeName, hasIt)} live
      UNION ALL
      (SELECT one.id, pipeline, key, published_at, kept_seq FROM publish_tables t JOIN publishes one ON one.id = t.publish_id
       WHERE ${withKept} AND t.name IN (wanted.name, wanted.schema || '.' || wanted.name) AND kept_seq < ${before}
         AND store = ${place.storeName} AND t.name = ${WANTED_ID} AND wanted.schema = ANY(one.schemas || one.target)
       ORDER BY kept_seq DESC LIMIT 1)
      ORDER BY live_seq DESC LIMIT 1) newest`;
  return oncePerSnapshot(tx, ["live", query.values.map(String), tables], () => tx.$queryRaw(query));
}

/** What a rollback of a live publish does to its tables. `overKept` show a later version, which its rollback kept. */
export async function rollbackTables(tx: Tx, publish: Publish, restoreKept: boolean) {
  const tables = await tablesOf(tx, publish, { retired: false });
  const newer = (await livePublishes(tx, publish, tables)).filter(({ id }) => id !== publish.id);
  const undone = await tx.publish.findMany({
    where: { id: { in: newer.map(({ id }) => id) }, liveSeq: null },
    select: { id: true },
  });
  const overKept = newer.filter(({ id }) => undone.some((one) => one.id === id)).map(({ table }) => table);
  const marked = [...(await tablesOf(tx, publish, { keeps: true })), ...overKept];
  const [kept, restored] = partition(tables, (name) => !restoreKept && marked.includes(name));
  return { kept, restored, overKept };
}

/** Why a published version cannot be rolled back, even once those after it are. */
export async function whyIrreversible(
  tx: Tx,
  publish: Publish,
  restoreKept = false,
): Promise<string | undefined> {
  if (publish.liveSeq === null) return "Its tables were ejected, and are no longer under the gate.";
  const { guarantees, confirmation } = await readStoreInfo(tx, publish.storeName);
  if (!guarantees.rollback && !confirmation)
    return `Store \`${publish.storeName}\` has no rollback. Publish a correction instead.`;
  if (publish.origin === "adoption")
    return "These tables were adopted, so there is no earlier version to return to.";
  return whyReleased(tx, publish, (await rollbackTables(tx, publish, restoreKept)).restored);
}

/** Why a published version cannot be rolled back now. */
export async function whyNoRollback(
  tx: Tx,
  publish: Publish,
  restoreKept = false,
): Promise<string | undefined> {
  const lasting = await whyIrreversible(tx, publish, restoreKept);
  if (lasting) return lasting;
  const { restored } = await rollbackTables(tx, publish, restoreKept);
  const newer = (await livePublishes(tx, publish, restored, undefined, false)).find(
    ({ id }) => id !== publish.id,
  );
  if (newer)
    return `The later publish \`${newer.key}\` of \`${newer.pipeline}\` changed \`${newer.table}\`. Roll that back first.`;
  return undefined;
}

/** Why retention has ended a live publish's rollback. A delta carries its own undo data; a swap needs the version before it. */
async function whyReleased(tx: Tx, publish: Publish, restored: string[]): Promise<string | undefined> {
  const wayOut = "Publish the data that you want again instead.";
  if (publish.releasedAt) return `Its version passed its retention, and was released. ${wayOut}`;
  const swapped = await tablesOf(tx, publish, { load: "swap", name: { in: restored } });
  const previous = await livePublishes(tx, publish, swapped, publish.liveSeq ?? 0n);
  const gone = await tx.publish.findFirst({
    where: { id: { in: previous.map(({ id }) => id) }, releasedAt: { not: null } },
    select: { key: true },
  });
  return gone
    ? `The version before it, \`${gone.key}\`, passed its retention and was released, so there is nothing to return to. ${wayOut}`
    : undefined;
}
