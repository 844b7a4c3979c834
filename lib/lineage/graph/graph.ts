import { db } from "@/lib/platform/db";
import { type GraphQuery, type GraphView, OWN_NAMESPACE } from "../views";
import { findNode } from "./nodes";
import { type GraphNode, type Heading, type Walked, walk } from "./walk";

const BOTH: Heading[] = ["upstream", "downstream"];
const OVERVIEW_JOBS = 40;
const OVERVIEW_NODES = 200;

function toView(start: string | null, { nodes, edges, truncated }: Walked): GraphView {
  return { start, nodes: [...nodes.values()], edges: [...edges.values()], truncated };
}

export async function readGraph({
  direction,
  depth,
  limit,
  from,
  to,
  ...name
}: GraphQuery): Promise<GraphView> {
  const start = await findNode(name);
  const headings = direction === "both" ? BOTH : [direction];
  return toView(start.id, await walk([start], { headings, depth, limit, window: { from, to } }));
}

/** What to show before anyone has chosen a node: the pipelines and the latest jobs, with their datasets. */
export async function readOverview(): Promise<GraphView> {
  const jobs = await db().$queryRaw<GraphNode[]>`
    SELECT id, type::text, namespace, name, parent_id AS "parentId" FROM lineage_nodes job
    WHERE type = 'job' AND EXISTS (SELECT FROM lineage_edges WHERE job_id = job.id)
    ORDER BY namespace = ${OWN_NAMESPACE} DESC, last_seen DESC, id
    LIMIT ${OVERVIEW_JOBS + 1}::int`;
  const walked = await walk(jobs.slice(0, OVERVIEW_JOBS), {
    headings: BOTH,
    depth: 1,
    limit: OVERVIEW_NODES,
  });
  return toView(null, { ...walked, truncated: walked.truncated || jobs.length > OVERVIEW_JOBS });
}
