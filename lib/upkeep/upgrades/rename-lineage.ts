import { cleanName, type Name, type NodeType, nodeId, runKey } from "@/lib/lineage/events/names";
import { redactText } from "@/lib/lineage/events/secret-text";
import { pagesOf, type Sql } from "@/lib/platform/db/sql";

// The id of a job, a dataset or a run is a digest of its name. So one whose name held a secret gets a new id,
// and may turn out to be the same as another.

const ROWS_PER_PAGE = 2000;

const IN_KEYS = {
  lineage_aliases: ["dataset_id", "alias_id"],
  lineage_edges: ["job_id", "dataset_id"],
  lineage_run_datasets: ["run_id", "dataset_id"],
  lineage_run_publishes: ["run_id"],
  lineage_node_facets: ["node_id"],
  lineage_column_edges: ["to_dataset_id"],
  lineage_aging_runs: ["run_id"],
  lineage_expired_runs: ["job_id"],
};

const ELSEWHERE = {
  lineage_nodes: ["canonical_id", "parent_id"],
  lineage_runs: ["job_id", "parent_id", "root_id"],
  lineage_events: ["node_id", "run_id"],
  lineage_column_edges: ["from_dataset_id"],
  audits: ["dataset_id"],
};

const columnsIn = (tables: Record<string, string[]>): [string, string][] =>
  Object.entries(tables).flatMap(([table, columns]) =>
    columns.map((column): [string, string] => [table, column]),
  );

/** Gives a row a new id and name, or drops it if that id is taken. */
async function move(sql: Sql, table: string, from: string, to: string, names: object): Promise<void> {
  const set = Object.keys(names).map((column, at) => `${column} = $${at + 3}`);
  await sql.$queryRawUnsafe(
    `WITH noted AS (INSERT INTO moved VALUES ($1, $2)),
     dropped AS (DELETE FROM ${table} WHERE id = $1 AND EXISTS (SELECT FROM ${table} WHERE id = $2))
     UPDATE ${table} SET id = $2, ${set} WHERE id = $1 AND NOT EXISTS (SELECT FROM ${table} WHERE id = $2)`,
    from,
    to,
    ...Object.values(names),
  );
}

async function moveNodes(sql: Sql): Promise<void> {
  const query = "SELECT id, type, namespace, name FROM lineage_nodes";
  for await (const nodes of pagesOf<Name & { id: string; type: NodeType }>(sql, ROWS_PER_PAGE, query)) {
    for (const node of nodes) {
      const name = cleanName(node);
      if (name.name === node.name && name.namespace === node.namespace) continue;
      await move(sql, "lineage_nodes", node.id, nodeId(node.type, name), name);
    }
  }
}

async function moveRuns(sql: Sql): Promise<void> {
  const query = `
    SELECT id, coalesce(new_id, job_id) AS job, run_id AS name, new_id IS NOT NULL AS "hasMoved"
    FROM lineage_runs LEFT JOIN moved ON old_id = job_id WHERE new_id IS NOT NULL OR run_id !~ '^[0-9a-f-]+$'`;
  type Run = { id: string; job: string; name: string; hasMoved: boolean };
  for await (const runs of pagesOf<Run>(sql, ROWS_PER_PAGE, query)) {
    for (const { id, job, name, hasMoved } of runs) {
      const run_id = redactText(name);
      if (hasMoved || run_id !== name) await move(sql, "lineage_runs", id, runKey(job, run_id), { run_id });
    }
  }
}

/** Takes the secrets out of the names of jobs, datasets and runs, and keeps all that is known of them. */
export async function renameLineage(sql: Sql): Promise<void> {
  await sql.$queryRawUnsafe("CREATE TEMP TABLE moved (old_id uuid PRIMARY KEY, new_id uuid) ON COMMIT DROP");
  await moveNodes(sql);
  await moveRuns(sql);
  const moved = await sql.$queryRawUnsafe<unknown[]>("SELECT FROM moved LIMIT 1");
  if (moved.length === 0) return;
  for (const [table, column] of columnsIn(IN_KEYS)) {
    await sql.$queryRawUnsafe(
      `WITH gone AS (DELETE FROM ${table} t USING moved WHERE ${column} = old_id RETURNING t, new_id)
       INSERT INTO ${table} SELECT (jsonb_populate_record(t, jsonb_build_object('${column}', new_id))).* FROM gone
       ON CONFLICT DO NOTHING`,
    );
  }
  for (const [table, column] of columnsIn(ELSEWHERE)) {
    await sql.$queryRawUnsafe(`UPDATE ${table} SET ${column} = new_id FROM moved WHERE ${column} = old_id`);
  }
}
