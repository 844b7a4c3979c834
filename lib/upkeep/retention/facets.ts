import { Prisma } from "@/lib/generated/prisma/client";
import { withProjectionLock } from "@/lib/lineage/projection/project";
import { db } from "@/lib/platform/db/client";

const BATCH = 1000;
const FIRST = "00000000-0000-0000-0000-000000000000";

/** Their earlier contents are shown, or still count in the graph. Of any other facet, only the latest is read. */
const WITH_HISTORY = ["schema", "lifecycleStateChange", "columnLineage"];

const REPLACED = Prisma.sql`held.since_chunk <= (SELECT expired_chunk FROM lineage_totals)
  AND held.name <> ALL(${WITH_HISTORY}::text[])
  AND (SELECT true FROM lineage_node_facets later
       WHERE later.node_id = held.node_id AND later.name = held.name AND later.last_seen > held.last_seen LIMIT 1)`;

type Held = { node: string; facet: string; replaced: boolean | null };

function remove(replaced: Held[]): Promise<unknown> {
  const [nodes, facets] = [replaced.map(({ node }) => node), replaced.map(({ facet }) => facet)];
  return withProjectionLock(async (tx) => {
    await tx.$executeRaw`
      DELETE FROM lineage_node_facets held USING unnest(${nodes}::uuid[], ${facets}::uuid[]) due (node, facet)
      WHERE (held.node_id, held.facet_id) = (due.node, due.facet) AND ${REPLACED}`;
    await tx.$executeRaw`
      DELETE FROM lineage_facets WHERE id = ANY(${facets}::uuid[])
        AND id NOT IN (SELECT facet_id FROM lineage_node_facets WHERE facet_id = ANY(${facets}::uuid[]))`;
  });
}

/** A job's SQL or a table's version may differ in every run. Those that were replaced go with their events. */
export async function* expireFacets(): AsyncGenerator<void> {
  if (!(await db().lineageTotals.findFirstOrThrow()).expiredUntil) return;
  for (let after: Omit<Held, "replaced"> | undefined = { node: FIRST, facet: FIRST }; after; ) {
    const page: Held[] = await db().$queryRaw`
      SELECT node_id AS node, facet_id AS facet, ${REPLACED} AS replaced FROM lineage_node_facets held
      WHERE (node_id, facet_id) > (${after.node}::uuid, ${after.facet}::uuid) ORDER BY 1, 2 LIMIT ${BATCH}::int`;
    const replaced = page.filter((held) => held.replaced);
    if (replaced.length > 0) await remove(replaced);
    after = page[BATCH - 1];
    yield;
  }
}
