import { db } from "@/lib/platform/db";
import { isSilent } from "../runs";
import { type NodeStatus, OWN_NAMESPACE, type RunState } from "../views";
import { gatedNodes } from "./gated";
import { CURRENT_EDGE } from "./walk";

type LastRun = { node: string; id: string; state: RunState; at: Date };

function lastRuns(ids: string[]): Promise<LastRun[]> {
  return db().$queryRaw`
    WITH source AS (
      SELECT id AS node, id AS job_id FROM lineage_nodes WHERE id = ANY(${ids}::uuid[]) AND type = 'job'
      UNION
      SELECT dataset.canonical_id, job.id
      FROM lineage_nodes dataset
      JOIN lineage_edges edge ON edge.dataset_id = dataset.id AND edge.role = 'output'
      JOIN lineage_nodes job ON job.id = edge.job_id
      WHERE dataset.canonical_id = ANY(${ids}::uuid[]) AND job.namespace <> ${OWN_NAMESPACE} AND ${CURRENT_EDGE})
    SELECT DISTINCT ON (node) node, run.id, run.state::text, run.last_seen AS at
    FROM source, LATERAL (
      SELECT * FROM lineage_runs WHERE job_id = source.job_id AND reported ORDER BY first_seen DESC LIMIT 1) run
    ORDER BY node, run.first_seen DESC`;
}

type Shown = {
  pipeline: string;
  publishedAt: Date | null;
  id: string;
  key: string;
  state: string;
  at: Date;
  results: { table: string | null; severity: number }[] | null;
};

function shownPublishes(pipelines: string[]): Promise<Shown[]> {
  return db().$queryRaw`
    SELECT publish.pipeline, publish.id, publish.key, publish.state::text, publish.state_at AS at,
      (SELECT published_at FROM publishes WHERE pipeline = wanted.name AND live_seq IS NOT NULL
        ORDER BY live_seq DESC LIMIT 1) AS "publishedAt",
      (SELECT json_agg(worst) FROM (
        SELECT table_name AS table, max(CASE WHEN status = 'pass' THEN 0
          WHEN blocking AND status <> 'warn' THEN 2 ELSE 1 END) AS severity
        FROM audits JOIN results ON results.audit_id = audits.id
        WHERE (counted OR status <> 'skipped' OR blocking) AND audits.publish_id = publish.id AND (audits.id = publish.audit_id OR audits.kind = 'reported')
        GROUP BY 1) worst) AS results
    FROM unnest(${pipelines}::text[]) wanted(name)
    JOIN publishes publish ON publish.seq = coalesce(
      (SELECT min(seq) FROM publishes WHERE pipeline = wanted.name AND state = 'pending'),
      (SELECT max(seq) FROM publishes WHERE pipeline = wanted.name))`;
}

const AUDIT_STATES = ["pass", "warn", "fail"] as const;

function toGate(pipeline: string, table: string | null, shown: Shown | undefined): NodeStatus["gate"] {
  const results = (shown?.results ?? []).filter((result) => table === null || result.table === table);
  return {
    pipeline,
    publishedAt: shown?.publishedAt?.toISOString() ?? null,
    publish: shown ? { id: shown.id, key: shown.key, state: shown.state, at: shown.at.toISOString() } : null,
    audit: AUDIT_STATES[Math.max(-1, ...results.map(({ severity }) => severity))] ?? null,
  };
}

/** What changes often about some nodes. It is read apart from the graph, so that a change moves nothing. */
export async function readStatuses(ids: string[]): Promise<NodeStatus[]> {
  const [runs, gated] = await Promise.all([lastRuns(ids), gatedNodes(ids)]);
  const publishes = await shownPublishes([...new Set([...gated.values()].map(({ pipeline }) => pipeline))]);
  const runOf = new Map(runs.map((run) => [run.node, run]));
  const publishOf = new Map(publishes.map((publish) => [publish.pipeline, publish]));
  return ids.map((id) => {
    const run = runOf.get(id);
    const gate = gated.get(id);
    return {
      id,
      run: run
        ? { id: run.id, state: run.state, silent: isSilent(run.state, run.at), at: run.at.toISOString() }
        : null,
      gate: gate ? toGate(gate.pipeline, gate.table, publishOf.get(gate.pipeline)) : null,
    };
  });
}
