import type { Pipeline } from "@/lib/generated/prisma/client";
import type { Tx } from "@/lib/platform/db";
import { groupBy } from "@/lib/platform/group-by";
import { listNames } from "@/lib/platform/text";
import { definitionOf } from "./pipelines";

/** Two pipelines may publish one table, but it is more often a copied file whose target was not changed. */
async function sharedTables(tx: Tx, { name, storeName, target }: Pipeline): Promise<string[]> {
  if (!storeName) return [];
  const own = await tx.pipelineTable.findMany({ where: { pipelineName: name } });
  const shared = await tx.pipelineTable.findMany({
    where: {
      name: { in: own.map((table) => table.name) },
      pipeline: { storeName, target, name: { not: name } },
    },
    orderBy: [{ pipelineName: "asc" }, { name: "asc" }],
  });
  return [...groupBy(shared, ({ pipelineName }) => pipelineName)].map(
    ([other, tables]) =>
      `\`${other}\` also publishes ${listNames(tables.map((table) => table.name))} in \`${target}\`, so each can replace the other's rows.`,
  );
}

async function earlierTarget(tx: Tx, { name, storeName, target }: Pipeline): Promise<string[]> {
  const live = await tx.publish.findFirst({
    where: { pipelineName: name, liveSeq: { not: null } },
    orderBy: { liveSeq: "desc" },
  });
  if (!storeName || !live || (live.storeName === storeName && live.target === target)) return [];
  return [
    `Its last publish went to \`${live.target}\` in \`${live.storeName}\`, and nothing has gone to \`${target}\` in \`${storeName}\` since. ` +
      "Its watermarks and the age of its live data are still those of the earlier target.",
  ];
}

async function unknownApprovers(tx: Tx, pipeline: Pipeline): Promise<string[]> {
  const named = definitionOf(pipeline).approvers?.users ?? [];
  if (named.length === 0) return [];
  const users = await tx.user.findMany({ where: { email: { in: named }, deactivatedAt: null } });
  const unknown = named.filter((address) => !users.some(({ email }) => email === address));
  return unknown.length > 0 ? [`approvers: no active user has the address ${listNames(unknown)}.`] : [];
}

/** What a pipeline is allowed, but was probably not meant. */
export async function warningsOf(tx: Tx, pipeline: Pipeline): Promise<string[]> {
  const found = await Promise.all(
    [sharedTables, earlierTarget, unknownApprovers].map((look) => look(tx, pipeline)),
  );
  return found.flat();
}
