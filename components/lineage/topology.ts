import type { GraphView } from "@/lib/client/lineage";

export const NODE_SIZE = { width: 196, height: 74 };

export type Topology = { nodes: string[]; edges: [from: string, to: string][] };
export type Positions = Record<string, { x: number; y: number }>;

/** All that the layout may depend on, in one order, so that the same shape is always drawn the same. */
export function topologyOf({ nodes, edges }: Pick<GraphView, "nodes" | "edges">): Topology {
  return {
    nodes: nodes.map(({ id }) => id).sort(),
    edges: edges.map(({ from, to }): [string, string] => [from, to]).sort(),
  };
}

/** The indexes of the edges that lead to this node or on from it. */
export function edgesThrough(id: string, edges: GraphView["edges"]): Set<number> {
  const found = new Set<number>();
  for (const [near, far] of [
    ["from", "to"],
    ["to", "from"],
  ] as const) {
    const onward = new Map<string, [index: number, next: string][]>();
    for (const [index, edge] of edges.entries()) {
      const list = onward.get(edge[near]) ?? [];
      list.push([index, edge[far]]);
      onward.set(edge[near], list);
    }
    const reached = new Set([id]);
    for (const node of reached) {
      for (const [index, next] of onward.get(node) ?? []) {
        found.add(index);
        reached.add(next);
      }
    }
  }
  return found;
}
