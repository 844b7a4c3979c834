import type { Tx } from "@/lib/platform/db/client";

type Named = { id: string; canonical_id: string; name: string; standing: number; aliases: string[] };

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
  // OFFSET 0 and ANY keep these look-ups by key: as joins, they may read the whole table at each step.
  const names = await tx.$queryRaw<Named[]>`
    WITH RECURSIVE linked(id) AS (
      SELECT dataset_id FROM lineage_aliases WHERE dataset_id = ANY(${datasetIds}::uuid[])
      UNION
      SELECT alias_id FROM linked, LATERAL (SELECT alias_id FROM lineage_aliases WHERE dataset_id = id OFFSET 0) next)
    SELECT id, canonical_id, name, standing::int, ARRAY(SELECT alias_id::text FROM lineage_aliases WHERE dataset_id = id) AS aliases
    FROM lineage_nodes WHERE id = ANY(ARRAY(SELECT id FROM linked))`;

  const unvisited = new Map(names.map((name) => [name.id, name]));
  const moves: Record<string, string> = {};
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
    for (const member of group) if (member.canonical_id !== shown.id) moves[member.id] = shown.id;
  }
  if (!Object.keys(moves).length) return;
  await tx.$executeRaw`
    UPDATE lineage_nodes SET canonical_id = ((SELECT ${JSON.stringify(moves)}::text::jsonb) ->> id::text)::uuid
    WHERE id = ANY(${Object.keys(moves)}::uuid[])`;
}
