import { notFound } from "@/lib/model/common/errors";
import { truncate } from "@/lib/model/common/text";
import type { NodeQuery, NodeView } from "@/lib/model/lineage/nodes";
import { db } from "@/lib/platform/db/client";
import { usualNamespace } from "@/lib/stores/namespace";
import { Branches, branchesIn } from "../events/branches";
import { columnsOf } from "../events/facets";
import { cleanName, type Name, type NodeType, nodeId } from "../events/names";
import { type Fields, listOf, textOf } from "../events/values";
import { tagsOf } from "./tags";
import type { GraphNode } from "./walk";

/** The ids under which a name may be stored: as it is written, and as its server is usually spelled. */
export function possibleIds(type: NodeType, name: Name): string[] {
  const namespaces = type === "dataset" ? [name.namespace, usualNamespace(name.namespace)] : [name.namespace];
  return [...new Set(namespaces)].map((namespace) => nodeId(type, { namespace, name: name.name }));
}

/** Any alias finds a dataset, and so does its name on a branch. Unknown names are left out. */
export async function findNodes(type: NodeType, names: readonly Name[]): Promise<GraphNode[]> {
  const branches = await Branches.find(
    db(),
    names.flatMap(({ name }) => branchesIn(name)),
  );
  const ids = names
    .map(cleanName)
    .flatMap((name) => possibleIds(type, type === "job" ? branches.job(name) : branches.resolve(name).name));
  return db().$queryRaw`
    SELECT id, type::text, namespace, name, parent_id AS "parentId" FROM lineage_nodes
    WHERE id IN (SELECT canonical_id FROM lineage_nodes WHERE id = ANY(${ids}::uuid[]))`;
}

export async function findNode({ type, ...name }: NodeQuery): Promise<GraphNode> {
  const [node] = await findNodes(type, [name]);
  if (node) return node;
  const shown = cleanName(name);
  throw notFound(
    `No event has named the ${type} \`${truncate(shown.name, 200)}\` in \`${truncate(shown.namespace, 200)}\`.`,
  );
}

/** The facets that hold now for each of these nodes, over all of its names: all facets, or the named ones. */
export async function currentFacets(
  ids: string[],
  names?: string[],
): Promise<Map<string, Map<string, Fields>>> {
  const rows = await db().$queryRaw<{ node: string; name: string; body: Fields }[]>`
    SELECT node, name, body FROM (
      SELECT DISTINCT ON (1, 2) node.canonical_id AS node, held.name, held.facet_id, held.deleted
      FROM lineage_nodes node JOIN lineage_node_facets held ON held.node_id = node.id
      WHERE node.canonical_id = ANY(${ids}::uuid[]) AND (${!names} OR held.name = ANY(${names ?? []}::text[]))
      ORDER BY 1, 2, held.last_seen DESC, held.deleted DESC, held.facet_id) latest
    JOIN lineage_facets facet ON facet.id = latest.facet_id
    WHERE NOT deleted`;
  const facets = new Map<string, Map<string, Fields>>();
  for (const { node, name, body } of rows) facets.set(node, (facets.get(node) ?? new Map()).set(name, body));
  return facets;
}

export function ownersOf(facets: ReadonlyMap<string, Fields> | undefined): string[] {
  return listOf(facets?.get("ownership")?.owners).flatMap((owner) => textOf(owner.name) ?? []);
}

export async function describeNode(query: NodeQuery): Promise<NodeView> {
  const node = await findNode(query);
  const [names, parent, found, tags] = await Promise.all([
    db().lineageNode.findMany({ where: { canonicalId: node.id }, orderBy: { lastSeen: "desc" }, take: 100 }),
    node.parentId ? db().lineageNode.findUnique({ where: { id: node.parentId } }) : null,
    currentFacets([node.id], ["schema", "documentation", "ownership", "sql"]),
    tagsOf(node.id),
  ]);
  const facets = found.get(node.id);
  return {
    ...node,
    aliases: names.filter(({ id }) => id !== node.id),
    parent,
    description: textOf(facets?.get("documentation")?.description) ?? null,
    owners: ownersOf(facets),
    tags,
    sql: textOf(facets?.get("sql")?.query) ?? null,
    columns: columnsOf(facets?.get("schema") ?? {}).map(({ name, type = null, description = null }) => ({
      name,
      type,
      description,
    })),
    firstSeen: new Date(Math.min(...names.map(({ firstSeen }) => +firstSeen))).toISOString(),
    lastSeen: new Date(Math.max(...names.map(({ lastSeen }) => +lastSeen))).toISOString(),
  };
}
