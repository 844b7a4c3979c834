import type { Name } from "../events/names";
import { type ImpactView, MAX_DEPTH, MAX_GRAPH_NODES } from "../views";
import { gatedNodes } from "./gated";
import { currentFacets, findNodes, ownersOf } from "./nodes";
import { walk } from "./walk";

/** Everything downstream of these datasets, apart from themselves and the jobs that lead only back to them. */
export async function readImpact(datasets: readonly Name[]): Promise<ImpactView> {
  const starts = await findNodes("dataset", datasets);
  const walked = await walk(starts, { headings: ["downstream"], depth: MAX_DEPTH, limit: MAX_GRAPH_NODES });

  const inward = new Set<string>();
  const outward = new Set<string>();
  for (const { from, to } of walked.edges.values()) {
    (walked.nodes.get(to)?.distance === 0 ? inward : outward).add(from);
  }
  const reached = [...walked.nodes.values()].filter(
    ({ id, distance }) => distance > 0 && (outward.has(id) || !inward.has(id)),
  );

  const ids = reached.map(({ id }) => id);
  const [gated, facets] = await Promise.all([gatedNodes(ids), currentFacets(ids, ["ownership"])]);
  const items = reached.map((node) => {
    const gate = gated.get(node.id);
    const owners = gate?.owner ? [gate.owner] : ownersOf(facets.get(node.id));
    return { ...node, owners, pipeline: gate?.pipeline ?? null, tier: gate?.tier ?? null };
  });
  items.sort(
    (a, b) => a.distance - b.distance || b.type.localeCompare(a.type) || a.name.localeCompare(b.name),
  );
  return { items, truncated: walked.truncated || reached.some(({ distance }) => distance === MAX_DEPTH) };
}
