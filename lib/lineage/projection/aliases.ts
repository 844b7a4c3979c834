import type { Tx } from "@/lib/platform/db";

type Named = { id: string; name: string; standing: number; aliases: string[] };

/** A gated name wins, then one that was reported, then a table's name over a path. The id settles a tie. */
function preferred(a: Named, b: Named): Named {
  const order =
    b.standing - a.standing ||
    Number(a.name.includes("/")) - Number(b.name.includes("/")) ||
    (a.id < b.id ? -1 : 1);
  return order < 0 ? a : b;
}

/** Points all the names that are linked to these datasets, however indirectly, at the one that is shown. */
export async function mergeAliases(tx: Tx, datasetIds: string[]): Promise<void> {
  if (!datasetIds.length) return;
  const names = await tx.$queryRaw<Named[]>`
    WITH RECURSIVE linked(id) AS (
      SELECT dataset_id FROM lineage_aliases WHERE dataset_id = ANY(${datasetIds}::uuid[])
      UNION
      SELECT alias_id FROM lineage_aliases JOIN linked ON dataset_id = linked.id)
    SELECT id, name, standing::int, ARRAY(SELECT alias_id::text FROM lineage_aliases WHERE dataset_id = id) AS aliases
    FROM linked JOIN lineage_nodes USING (id)`;

  const unvisited = new Map(names.map((name) => [name.id, name]));
  const ids: string[] = [];
  const canonicalIds: string[] = [];
  for (const first of unvisited.values()) {
    const group = [first];
    unvisited.delete(first.id);
    for (const member of group) {
      for (const id of member.aliases) {
        const alias = unvisited.get(id);
        if (alias && unvisited.delete(id)) group.push(alias);
      }
    }
    const shown = group.reduce(preferred);
    for (const member of group) {
      ids.push(member.id);
      canonicalIds.push(shown.id);
    }
  }
  if (!ids.length) return;
  await tx.$executeRaw`
    UPDATE lineage_nodes node SET canonical_id = r.canonical
    FROM unnest(${ids}::uuid[], ${canonicalIds}::uuid[]) r(id, canonical)
    WHERE node.id = r.id AND node.canonical_id <> r.canonical`;
}
