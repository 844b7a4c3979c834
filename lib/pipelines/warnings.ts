import type { Pipeline } from "@/lib/generated/prisma/client";
import type { Tx } from "@/lib/platform/db";
import { groupBy } from "@/lib/platform/group-by";
import { listNames } from "@/lib/platform/text";

/** Two pipelines may publish one table, but it is more often a copied file whose target was not changed. */
export async function warnOfSharedTables(tx: Tx, { name, storeName, target }: Pipeline): Promise<string[]> {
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
