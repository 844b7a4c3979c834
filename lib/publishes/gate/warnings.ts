import { VOLUME } from "@/lib/audits/checks/volume";
import type { Publish } from "@/lib/generated/prisma/client";
import type { SchemaChange } from "@/lib/model/audits/results";
import { groupBy } from "@/lib/model/common/group-by";
import { listNames, namesOf, plural } from "@/lib/model/common/text";
import type { Warning } from "@/lib/model/publishes/publish";
import { isRelayed } from "@/lib/model/publishes/relay";
import { readBatched } from "@/lib/platform/db/batched";
import { snapshot, type Tx } from "@/lib/platform/db/client";
import { readStoreInfo } from "@/lib/stores/stores";
import { livePublishes } from "../record/history";
import { auditedDefinition, unpassedResults } from "../record/records";
import { findDrift, findGap } from "../watermarks/order";
import { LOST } from "./dbt/audit";
import { FINDING, type Hold, holdsOf, UPSTREAM } from "./holds";
import { policyOfPublish } from "./policy";
import { isWaived } from "./rules";
import { type Upstream, upstreamOfEach } from "./upstream";

// The one list of what an approver must know. Every screen, the CLI and alerts show it whole, so a new
// warning is added here alone. Alerts leave Tidegate, so a warning names things and quotes no data.

const warning = (kind: Warning["kind"], text: string, links?: Partial<Warning>): Warning => ({
  kind,
  text,
  publishId: links?.publishId ?? null,
  incidentId: links?.incidentId ?? null,
});

function ofHold({ text, fault }: Hold): Warning {
  if (fault) return warning("upstream", text, fault);
  if (text.startsWith(FINDING)) return warning("finding", text);
  return warning("hold", text.startsWith(UPSTREAM) ? `${text} That was so at an earlier look.` : text);
}

async function ofResults(tx: Tx, publish: Publish): Promise<Warning[]> {
  const unpassed = await unpassedResults(tx, publish);
  if (unpassed.length === 0) return [];
  const waivers = await tx.waiver.findMany({ where: { publishId: publish.id } });
  const waived = unpassed.filter((result) => isWaived(result, waivers, new Date()));
  const lenient = unpassed.filter(({ status, blocking, type }) =>
    status === "warn" ? type !== VOLUME && type !== LOST : !blocking && status !== "skipped",
  );
  const names = (results: typeof unpassed): string =>
    listNames(results.map(({ table, name }) => (table ? `${table}.${name}` : name)));
  return [
    waived.length > 0 &&
      warning("waiver", `It goes live with ${plural(waived.length, "waived check")}: ${names(waived)}.`),
    lenient.length > 0 && warning("check", `${names(lenient)} did not pass, without blocking it.`),
  ].filter((found) => found !== false);
}

function describeChanges(changes: SchemaChange[]): string {
  const parts = [...groupBy(changes, ({ kind }) => kind)].map(([kind, alike]) => {
    const columns = alike.map(({ column }) => column);
    return `${listNames(columns)} ${kind === "nullable" ? "gained nulls" : kind}`;
  });
  return parts.join("; ");
}

async function ofTables(tx: Tx, publish: Publish): Promise<Warning[]> {
  const tables = await readBatched(tx, publish.id, {
    name: ["table changes"],
    all: (ids) =>
      tx.publishTable.findMany({
        where: { publishId: { in: [...ids] } },
        select: { publishId: true, name: true, schemaChanges: true, withheld: true },
        orderBy: { name: "asc" },
      }),
    isFor: (id) => (row) => row.publishId === id,
  });
  const live = await livePublishes(tx, publish, namesOf(tables));
  return tables
    .flatMap(({ name, schemaChanges, withheld }) => {
      const changes = schemaChanges as SchemaChange[];
      const quarantined = (withheld as unknown[]).length;
      const other = live.find(({ table, pipeline }) => table === name && pipeline !== publish.pipelineName);
      return [
        changes.length > 0 && `The columns of \`${name}\` change: ${describeChanges(changes)}.`,
        quarantined > 0 && `It leaves ${plural(quarantined, "row")} of \`${name}\` in quarantine.`,
        other && `The live rows of \`${name}\` are from another pipeline, \`${other.pipeline}\`.`,
      ];
    })
    .flatMap((text) => (text ? warning("table", text) : []));
}

async function ofStore(tx: Tx, { storeName, attached, branch }: Publish): Promise<Warning[]> {
  const { guarantees, confirmation } = await readStoreInfo(tx, storeName);
  return [
    confirmation
      ? "The pipeline makes the swap, and any rollback, itself."
      : !guarantees.rollback && "Tidegate cannot roll this store back.",
    attached &&
      !isRelayed({ branch, guarantees }) &&
      `\`${branch}\` may hold data that was written before this publish was opened.`,
  ].flatMap((text) => (text ? warning("store", text) : []));
}

async function ofHolds(tx: Tx, publish: Publish, upstream?: Upstream): Promise<Warning[]> {
  const policy = await policyOfPublish(tx, publish, await auditedDefinition(tx, publish));
  return (await holdsOf(tx, publish, policy, upstream)).map(ofHold);
}

async function ofContents(tx: Tx, publish: Publish): Promise<Warning[]> {
  if (publish.state !== "pending") return [];
  const watermarks = [await findGap(tx, publish), await findDrift(tx, publish)];
  return [
    ...watermarks.flatMap((found) => (found ? warning("watermark", found.reason) : [])),
    ...(await ofResults(tx, publish)),
    ...(await ofTables(tx, publish)),
    ...(await ofStore(tx, publish)),
  ];
}

/** What must be weighed before a publish goes live, the gravest first. */
export async function warningsOf(tx: Tx, publish: Publish, upstream?: Upstream): Promise<Warning[]> {
  return [...(await ofHolds(tx, publish, upstream)), ...(await ofContents(tx, publish))];
}

/** For a list, by id. What lies upstream is read once for all. */
export async function warningsOfEach(publishes: readonly Publish[]): Promise<Map<string, Warning[]>> {
  if (publishes.length === 0) return new Map();
  return snapshot(async (tx) => {
    const upstreams = await upstreamOfEach(tx, publishes);
    // Side by side, their reads of one kind share a statement.
    const found = publishes.map(
      async (one, at) => [one.id, await warningsOf(tx, one, upstreams[at])] as const,
    );
    return new Map(await Promise.all(found));
  });
}
