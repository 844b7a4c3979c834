import type { GraphEdge, Heading } from "../views";
import { countNeighbours, type GraphNode, type Scope, step } from "./edges";

export { CURRENT_EDGE, type GraphNode } from "./edges";
export type { Heading };

const EDGES_PER_NODE = 10;

export type Walked = {
  nodes: Map<string, GraphNode & { distance: number }>;
  edges: Map<string, GraphEdge>;
  truncated: boolean;
};

export type WalkOptions = {
  headings: Heading[];
  depth: number;
  limit: number;
  scope?: Scope;
  /** Says whether to stop at a node that has this many neighbours ahead. */
  stopsAt?: (id: string, neighbours: number) => boolean;
};

async function advance(
  ids: string[],
  type: GraphNode["type"],
  heading: Heading,
  { scope = {}, stopsAt }: WalkOptions,
  limit: number,
) {
  if (!stopsAt) return step(ids, type, heading, scope, limit);
  const counts = await countNeighbours(ids, type, heading, scope);
  const followed = counts.filter(({ id, count }) => !stopsAt(id, count)).map(({ id }) => id);
  return step(followed, type, heading, scope, limit);
}

/**
 * Walks level by level from nodes of one type. Each heading keeps to its own direction, so siblings stay
 * out, and the two advance together, so a cut-off graph has the nearest nodes of both.
 */
export async function walk(starts: GraphNode[], options: WalkOptions): Promise<Walked> {
  const { headings, depth, limit } = options;
  const walked: Walked = {
    nodes: new Map(starts.map((node) => [node.id, { ...node, distance: 0 }])),
    edges: new Map(),
    truncated: false,
  };
  const startIds = [...walked.nodes.keys()];
  const walks = headings.map((heading) => ({ heading, frontier: startIds, visited: new Set(startIds) }));
  const maxSteps = limit * EDGES_PER_NODE;

  let type = starts[0]?.type ?? "dataset";
  let distance = type === "job" ? Math.min(depth, 1) : 0;
  while ((type === "job" ? depth > 0 : distance++ < depth) && !walked.truncated) {
    const going = walks.filter(({ frontier }) => frontier.length);
    if (!going.length) break;
    const levels = await Promise.all(
      going.map((one) => advance(one.frontier, type, one.heading, options, maxSteps + 1)),
    );
    for (const [index, one] of going.entries()) {
      const steps = levels[index] ?? [];
      walked.truncated ||= steps.length > maxSteps;
      one.frontier = [];
      for (const { via, lastSeen, manual, ...node } of steps) {
        if (!walked.nodes.has(node.id)) {
          if (walked.nodes.size >= limit) {
            walked.truncated = true;
            continue;
          }
          walked.nodes.set(node.id, { ...node, distance });
        }
        const [from, to] = one.heading === "downstream" ? [via, node.id] : [node.id, via];
        walked.edges.set(from + to, { from, to, lastSeen: lastSeen.toISOString(), manual });
        if (!one.visited.has(node.id)) one.frontier.push(node.id);
        one.visited.add(node.id);
      }
    }
    type = type === "job" ? "dataset" : "job";
  }
  return walked;
}
