import { Prisma } from "@/lib/generated/prisma/client";
import { db } from "@/lib/platform/db";
import type { NodeType } from "../events/names";
import type { GraphEdge, GraphView } from "../views";

export type Window = { from?: Date; to?: Date };
export type GraphNode = GraphView["nodes"][number];
export type Heading = "upstream" | "downstream";

/** An edge stays while it is within 30 days of its job's latest word. One made by hand stays for good. */
export const CURRENT_EDGE = Prisma.sql`(edge.origin = 'manual' OR edge.last_seen >=
  CASE edge.origin WHEN 'run' THEN job.last_run_at ELSE job.declared_at END - interval '30 days')`;

/** The runs decide. Where retention has removed them, the edge's own first and last times do. */
function edgeWithin({ from, to }: Window): Prisma.Sql {
  if (!from && !to) return CURRENT_EDGE;
  const start = Prisma.sql`${from?.toISOString() ?? "-infinity"}::text::timestamptz`;
  const end = Prisma.sql`${to?.toISOString() ?? "infinity"}::text::timestamptz`;
  const earlierRuns = Prisma.sql`SELECT FROM lineage_runs run WHERE run.job_id = job.id AND run.first_seen <= ${end}`;
  return Prisma.sql`edge.first_seen <= ${end} AND CASE edge.origin
    WHEN 'run' THEN edge.last_seen >= ${start} AND (NOT EXISTS (${earlierRuns}) OR EXISTS (
      ${earlierRuns} AND run.last_seen >= ${start} AND EXISTS (
        SELECT FROM lineage_run_datasets used
        WHERE (used.run_id, used.role, used.dataset_id) = (run.id, edge.role, edge.dataset_id))))
    ELSE edge.last_seen >= ${start} OR ${CURRENT_EDGE} END`;
}

type Step = GraphNode & { via: string; lastSeen: Date; manual: boolean };

/** The edges that lead on from these nodes, all of one type, each with the node at its far end. */
function step(
  ids: string[],
  type: NodeType,
  heading: Heading,
  window: Window,
  limit: number,
): Promise<Step[]> {
  const role = (type === "dataset") === (heading === "downstream") ? "input" : "output";
  const [near, far] =
    type === "job" ? ["job.id", "dataset.canonical_id"] : ["dataset.canonical_id", "job.id"];
  return db().$queryRaw`
    SELECT via, node.id, node.type::text, node.namespace, node.name, node.parent_id AS "parentId", "lastSeen", manual
    FROM (
      SELECT ${Prisma.raw(near)} AS via, ${Prisma.raw(far)} AS id,
        max(edge.last_seen) AS "lastSeen", bool_and(edge.origin = 'manual') AS manual
      FROM lineage_edges edge
      JOIN lineage_nodes job ON job.id = edge.job_id
      JOIN lineage_nodes dataset ON dataset.id = edge.dataset_id
      WHERE ${Prisma.raw(near)} = ANY(${ids}::uuid[]) AND edge.role = ${role}::lineage_role AND ${edgeWithin(window)}
      GROUP BY 1, 2 ORDER BY 2, 1 LIMIT ${limit}::int) found
    JOIN lineage_nodes node USING (id)
    ORDER BY id, via`;
}

const EDGES_PER_NODE = 10;

export type Walked = {
  nodes: Map<string, GraphNode & { distance: number }>;
  edges: Map<string, GraphEdge>;
  truncated: boolean;
};

export type WalkOptions = { headings: Heading[]; depth: number; limit: number; window?: Window };

/**
 * Walks level by level from nodes of one type. Each heading keeps to its own direction, so siblings stay
 * out, and the two advance together, so a cut-off graph has the nearest nodes of both.
 */
export async function walk(
  starts: GraphNode[],
  { headings, depth, limit, window = {} }: WalkOptions,
): Promise<Walked> {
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
      going.map((one) => step(one.frontier, type, one.heading, window, maxSteps + 1)),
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
