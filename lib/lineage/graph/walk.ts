import type { GraphEdge, Heading } from "@/lib/model/lineage/nodes";
import type { GraphNode } from "./edges";
import { type Reach, readLevels } from "./levels";

export { CURRENT_EDGE, type GraphNode } from "./edges";
export type { Heading };

const EDGES_PER_NODE = 10;

export type Walked = {
  nodes: Map<string, GraphNode & { distance: number }>;
  edges: Map<string, GraphEdge>;
  truncated: boolean;
};

export type WalkOptions = Pick<Reach, "limit" | "scope" | "fold" | "unfolded"> & {
  headings: Heading[];
  depth: number;
};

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
  const fromJobs = starts[0]?.type === "job";
  // A job that is a start counts as crossed, so its datasets are one level away and not two.
  const levels = 2 * depth - Number(fromJobs);
  if (levels <= 0 || starts.length === 0) return walked;
  const maxSteps = limit * EDGES_PER_NODE;
  const found = await Promise.all(
    headings.map((heading) => readLevels(starts, heading, { ...options, levels, steps: maxSteps + 1 })),
  );

  for (let level = 0; level < levels && !walked.truncated; level++) {
    const distance = Math.floor((level + Number(fromJobs)) / 2) + 1;
    for (const [index, heading] of headings.entries()) {
      const steps = found[index]?.[level] ?? [];
      walked.truncated ||= steps.length > maxSteps;
      for (const [via, id, type, namespace, name, parentId, lastSeen, manual] of steps) {
        if (!walked.nodes.has(id)) {
          if (walked.nodes.size >= limit) {
            walked.truncated = true;
            continue;
          }
          walked.nodes.set(id, { id, type, namespace, name, parentId, distance });
        }
        const [from, to] = heading === "downstream" ? [via, id] : [id, via];
        walked.edges.set(from + to, { from, to, lastSeen, manual });
      }
    }
  }
  return walked;
}
