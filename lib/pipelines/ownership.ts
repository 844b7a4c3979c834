import { groupBy } from "@/lib/model/common/group-by";
import { listNames, namesOf } from "@/lib/model/common/text";
import { Definition } from "@/lib/model/pipelines/definition";
import { type Scope, scopeOf, tableId } from "@/lib/model/pipelines/table-id";
import { readBatched } from "@/lib/platform/db/batched";
import { lockName, type Tx } from "@/lib/platform/db/client";
import { datasetOf } from "@/lib/stores/dataset";
import { usualNamespace } from "@/lib/stores/namespace";
import type { StoreInfo } from "@/lib/stores/store";
import { storeInfo, storeNamed } from "@/lib/stores/stores";

// A table belongs to the pipeline that claimed it first. Others publish it only while the owner's `sharedWith` names them.

/** A pipeline, and where it publishes. */
export type Publisher = Pick<Definition, "name" | "store" | "target" | "schemas" | "tables">;

/** How a pipeline stands towards a table that another pipeline claims too. */
export type Ownership = {
  table: string;
  /** Its name in lineage, which is the same in every pipeline's claim. */
  dataset: string;
  /** The other pipelines that may publish it. */
  partners: Definition[];
  /** The other pipelines that claim it, although its owner no longer shares it with them. */
  ousted?: string[];
} & (
  | { kind: "owner" | "guest" | "barred"; owner: string }
  // Several claim it and none shares it: it is from before tables had owners, or its owner has left.
  | { kind: "disputed"; owner?: undefined }
);

type Claim = { definition: Definition; owns: boolean; sharedWith: string[] };

/** Take it after any target's lock. Without it, two pipelines could each find one table free. */
export const lockOwnership = (tx: Tx): Promise<void> => lockName(tx, "table owners");

/** Equal for two stores that hold the same table, whatever they are called. */
function addressOf(store: StoreInfo, scope: Scope, id: string, { tables }: Publisher): string {
  const { namespace, name } = datasetOf(store, scope, id, tables);
  return JSON.stringify([usualNamespace(namespace).replace(/\/+$/, ""), store.scopeOf?.(scope.target), name]);
}

function ownerAmong(claims: Claim[]): Claim | undefined {
  const marked = claims.filter(({ owns }) => owns);
  if (marked.length === 1) return marked[0];
  return claims.find((one) =>
    claims.every((other) => other === one || one.sharedWith.includes(other.definition.name)),
  );
}

function ownershipOf(
  pipeline: string,
  table: Pick<Ownership, "table" | "dataset">,
  claims: Claim[],
): Ownership[] {
  const others = claims.map(({ definition }) => definition).filter(({ name }) => name !== pipeline);
  const [oldest] = others;
  if (!oldest) return [];
  const found = ownerAmong(claims);
  if (!found) {
    const isClaimant = others.length < claims.length;
    return [
      isClaimant
        ? { ...table, kind: "disputed", partners: others }
        : { ...table, kind: "barred", owner: oldest.name, partners: others },
    ];
  }
  const owner = found.definition.name;
  const partners = others.filter(({ name }) => name === owner || found.sharedWith.includes(name));
  const kind = owner === pipeline ? "owner" : found.sharedWith.includes(pipeline) ? "guest" : "barred";
  const ousted = others.flatMap((other) => (partners.includes(other) ? [] : other.name));
  return [{ ...table, kind, owner, partners, ousted }];
}

/** Leaves out the tables that no other pipeline claims. A `draft` stands in for the pipeline's saved definition. */
export async function ownershipsOf(
  tx: Tx,
  publisher: Publisher,
  tables: readonly string[],
  draft?: Definition,
): Promise<Ownership[]> {
  const { name, store: storeName, target } = publisher;
  const scope = scopeOf(publisher);
  const row = storeName && tables.length > 0 && (await storeNamed(tx, storeName));
  if (!row || !target) return [];
  const store = storeInfo(row);
  const twins = row.identity ? await tx.store.findMany({ where: { identity: row.identity } }) : [row];
  const datasets = twins
    .map(storeInfo)
    .flatMap((twin) => tables.map((id) => datasetOf(twin, scope, id, publisher.tables).name));
  const rows = await readBatched(tx, datasets, {
    name: ["claims on datasets"],
    all: (lists) => tx.pipelineTable.findMany({ where: { datasetName: { in: [...new Set(lists.flat())] } } }),
    isFor(list) {
      const wanted = new Set(list);
      return (row) => wanted.has(row.datasetName);
    },
  });
  if (rows.every(({ pipelineName }) => pipelineName === name)) return [];

  const pipelines = await tx.pipeline.findMany({
    where: { name: { in: [...new Set(rows.map(({ pipelineName }) => pipelineName))] } },
    include: { store: true },
    orderBy: [{ createdAt: "asc" }, { name: "asc" }],
  });
  const rowsOf = groupBy(rows, ({ pipelineName }) => pipelineName);
  const claims = pipelines.flatMap((pipeline) => {
    if (!pipeline.store) return [];
    const definition = draft?.name === pipeline.name ? draft : Definition.parse(pipeline.definition);
    const theirs = namesOf(twins).includes(pipeline.store.name) ? store : storeInfo(pipeline.store);
    return (rowsOf.get(pipeline.name) ?? []).map(({ name: table, owns }) => ({
      address: addressOf(theirs, scopeOf(pipeline), table, definition),
      definition,
      owns,
      sharedWith: definition.tables.find((listed) => tableId(definition, listed) === table)?.sharedWith ?? [],
    }));
  });
  const claimsAt = groupBy(claims, ({ address }) => address);
  return [...new Set(tables)].flatMap((table) =>
    ownershipOf(
      name,
      { table, dataset: datasetOf(store, scope, table, publisher.tables).name },
      claimsAt.get(addressOf(store, scope, table, publisher)) ?? [],
    ),
  );
}

export async function claimedTables(tx: Tx, pipelineName: string): Promise<string[]> {
  const rows = await readBatched(tx, pipelineName, {
    name: ["claims of pipelines"],
    all: (names) =>
      tx.pipelineTable.findMany({ where: { pipelineName: { in: [...names] } }, orderBy: { name: "asc" } }),
    isFor: (name) => (row) => row.pipelineName === name,
  });
  return namesOf(rows);
}

/** Records who owns each table, so that it stays theirs when they stop sharing it. */
export async function markOwners(tx: Tx, ownerships: readonly Ownership[]): Promise<void> {
  const agreed = ownerships.filter(({ kind }) => kind === "owner" || kind === "guest");
  for (const [pipelineName, owned] of groupBy(agreed, ({ owner }) => owner)) {
    await tx.pipelineTable.updateMany({
      where: { pipelineName, datasetName: { in: owned.map(({ dataset }) => dataset) } },
      data: { owns: true },
    });
  }
}

/** Why a pipeline may not publish these tables, with the way out. */
export function whyBarred(pipeline: string, ownerships: readonly Ownership[]): string | undefined {
  const barred = ownerships.filter(({ kind }) => kind === "barred");
  const owner = barred[0]?.owner;
  if (!owner) return undefined;
  const tables = barred.filter((one) => one.owner === owner).map(({ table }) => table);
  const [belongs, it] = tables.length === 1 ? ["belongs", "it"] : ["belong", "them"];
  return (
    `${listNames(tables, 3)} ${belongs} to the pipeline \`${owner}\`, which does not share ${it} with \`${pipeline}\`. ` +
    `List ${it} in \`${owner}\` with \`sharedWith: [${pipeline}]\`, or leave ${it} out of \`${pipeline}\`.`
  );
}

/** Which tables have no owner, and how to give them one. */
export function describeDispute(pipeline: string, ownerships: readonly Ownership[]): string | undefined {
  const disputed = ownerships.filter(({ kind }) => kind === "disputed");
  if (disputed.length === 0) return undefined;
  const others = [...new Set(disputed.flatMap(({ partners }) => namesOf(partners)))];
  const tables = disputed.map(({ table }) => table);
  return (
    `${listNames(others)} also ${others.length === 1 ? "publishes" : "publish"} ${listNames(tables, 3)}, and no pipeline is the owner, so each publish needs a person. ` +
    `To make \`${pipeline}\` the owner, give its table \`sharedWith: [${others.join(", ")}]\`. Or keep the table in one pipeline only.`
  );
}
