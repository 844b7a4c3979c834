import { groupBy } from "@/lib/model/common/group-by";
import { db } from "@/lib/platform/db/client";
import { usualNamespace } from "@/lib/stores/namespace";
import type { EventDataset } from "../events/event";
import { symlinksOf } from "../events/facets";
import { type Name, nodeId } from "../events/names";

const usualId = ({ namespace, name }: Name): string =>
  nodeId("dataset", { namespace: usualNamespace(namespace), name });

const namesOf = (dataset: EventDataset): Name[] => [dataset, ...symlinksOf(dataset.facets)];

/** Gives a function that names the pipelines which publish one of these datasets, under any name that it has. */
export async function findPublishers(
  datasets: readonly EventDataset[],
): Promise<(dataset: EventDataset) => string[]> {
  const given = datasets.flatMap(namesOf);
  const aliases = await db().$queryRaw<(Name & { of: string })[]>`
    SELECT named.id AS "of", alias.namespace, alias.name
    FROM lineage_nodes named JOIN lineage_nodes alias USING (canonical_id)
    WHERE named.id = ANY(${[...new Set(given.map(usualId))]}::uuid[])`;
  const tables = await db().pipelineTable.findMany({
    where: { datasetName: { in: [...new Set([...given, ...aliases].map(({ name }) => name))] } },
  });
  const aliasesOf = groupBy(aliases, (alias) => alias.of);
  const tablesAt = groupBy(tables, (table) =>
    usualId({ namespace: table.datasetNamespace, name: table.datasetName }),
  );
  return (dataset) =>
    namesOf(dataset)
      .flatMap((name) => [name, ...(aliasesOf.get(usualId(name)) ?? [])])
      .flatMap((name) => tablesAt.get(usualId(name)) ?? [])
      .map(({ pipelineName }) => pipelineName);
}
