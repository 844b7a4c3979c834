import { isDeepStrictEqual } from "node:util";
import { LRUCache } from "lru-cache";
import { logAction } from "@/lib/access/action-log";
import type { Pipeline, Publish } from "@/lib/generated/prisma/client";
import type { Actor } from "@/lib/model/access/actor";
import { invalid, notFound } from "@/lib/model/common/errors";
import { listNames } from "@/lib/model/common/text";
import { Definition, SWAP_KEYS } from "@/lib/model/pipelines/definition";
import { furtherSchemas } from "@/lib/model/pipelines/table-id";
import { json, oncePerSnapshot, type Tx } from "@/lib/platform/db/client";
import { MEGABYTE } from "@/lib/platform/http/replies";
import type { StoreInfo } from "@/lib/stores/store";
import { storeInfo } from "@/lib/stores/stores";
import { refuseOthersTables, replaceClaims } from "./tables";

export async function findPipeline(tx: Tx, name: string): Promise<Pipeline> {
  const pipeline = await oncePerSnapshot(tx, ["pipeline", name], () =>
    tx.pipeline.findUnique({ where: { name } }),
  );
  if (!pipeline)
    throw notFound(`There is no pipeline named \`${name}\`. Define it with: tidegate apply FILE`);
  return pipeline;
}

/** Parsed on the way out too, so that one stored by an earlier release gets today's defaults. */
export function definitionOf(row: { definition: unknown }): Definition {
  return Definition.parse(row.definition);
}

const parsedDefinitions = new LRUCache<string, Definition>({
  maxSize: 4 * MEGABYTE,
  sizeCalculation: (_, text) => text.length,
  memoMethod: (text) => Definition.parse(JSON.parse(text)),
});

/** For a page that reads every pipeline. Its callers get the same object, so it must not be changed. */
export const sharedDefinitionOf = (row: { definition: unknown }): Definition =>
  parsedDefinitions.memo(JSON.stringify(row.definition));

export async function definitionAt(tx: Tx, pipelineName: string, revision: number): Promise<Definition> {
  return definitionOf(
    await tx.pipelineRevision.findUniqueOrThrow({
      where: { pipelineName_revision: { pipelineName, revision } },
    }),
  );
}

export const newestLivePublish = (tx: Tx, pipelineName: string): Promise<Publish | null> =>
  tx.publish.findFirst({ where: { pipelineName, liveSeq: { not: null } }, orderBy: { liveSeq: "desc" } });

export async function storeThatServes(tx: Tx, definition: Definition): Promise<StoreInfo | undefined> {
  if (!definition.store) return undefined;
  const row = await tx.store.findUnique({ where: { name: definition.store } });
  if (!row)
    throw invalid(`store: there is no store named \`${definition.store}\`. Add it under Settings first.`);
  const store = storeInfo(row);
  const objections = store.objections(definition);
  if (
    !store.guarantees.atomicTables &&
    !store.confirmation &&
    definition.atomic !== false &&
    (definition.tables.length > 1 || definition.otherTables === "publish")
  ) {
    objections.push(
      "It cannot publish several tables at once. Give each table a pipeline of its own, or say `atomic: false`.",
    );
  }
  const unheeded = SWAP_KEYS.filter((key) => definition.tables.some((table) => table[key] !== undefined));
  // These keys rest on a store that knows the writer's role and its rights.
  if (!("writerEngine" in store) && unheeded.length > 0)
    objections.push(`Its tables cannot have ${listNames(unheeded)}. Leave that out.`);
  if (!store.topicsOf && definition.tables.some(({ topic, format }) => topic ?? format))
    objections.push("It has no topics, so leave out `topic` and `format`.");
  const further = furtherSchemas(definition);
  if (!store.guarantees.severalSchemas && further.length > 0) {
    objections.push(
      `It publishes to the target alone, and not to ${listNames(further)}. Leave out \`schema\` and \`schemas\`.`,
    );
  }
  if (!store.deltas && definition.tables.some(({ load }) => load !== "swap")) {
    objections.push("It publishes whole versions, so leave out `load`.");
  }
  if (objections.length > 0)
    throw invalid(`Store \`${row.name}\` cannot serve this pipeline. ${objections.join(" ")}`);
  return store;
}

/** For the action log: the fields that changed and, since auditors ask, how the rule for approval did. */
function changesBetween(before: Definition, after: Definition) {
  const fields = Object.keys({ ...before, ...after }) as (keyof Definition)[];
  const changed = fields.filter((field) => !isDeepStrictEqual(before[field], after[field]));
  const [from, to] = [before, after].map(({ approval, approvers }) => ({ approval, approvers }));
  return isDeepStrictEqual(from, to) ? { changed } : { changed, from, to };
}

/** Saves a definition as a new revision, and says whether it differs from the last. */
export async function saveDefinition(
  tx: Tx,
  actor: Actor,
  definition: Definition,
  earlier: Pipeline | null,
): Promise<boolean> {
  const store = await storeThatServes(tx, definition);
  if (earlier && isDeepStrictEqual(definitionOf(earlier), definition)) return false;
  const before = await refuseOthersTables(tx, definition);

  const { name, target = null, owner = null, tier = null, tags } = definition;
  const revision = (earlier?.revision ?? 0) + 1;
  const data = {
    storeName: definition.store ?? null,
    target,
    schemas: furtherSchemas(definition),
    owner,
    tier,
    tags,
    revision,
    definition: json(definition),
  };
  await tx.pipeline.upsert({ where: { name }, create: { name, ...data }, update: data });
  await tx.pipelineRevision.create({
    data: { pipelineName: name, revision, definition: json(definition), author: actor.name },
  });

  await replaceClaims(tx, definition, store, { earlier, before });
  const details = { revision, ...(earlier && changesBetween(definitionOf(earlier), definition)) };
  await logAction(tx, actor, { action: "pipeline.save", subjectId: name, details });
  return true;
}
