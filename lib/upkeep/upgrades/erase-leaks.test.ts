import { join } from "node:path";
import { brotliCompressSync } from "node:zlib";
import { afterAll, beforeAll, expect, test } from "vitest";
import { digest, nodeId, runKey } from "@/lib/lineage/events/names";
import { parseEvent } from "@/lib/lineage/events/parse";
import { router } from "@/lib/server/router";
import { startServer } from "@/lib/server/server";
import { ADMIN_TOKEN, SECRET, testApi } from "@/lib/testing/api";
import { tablesHolding } from "@/lib/testing/dump";
import { createHome, removeHome } from "@/lib/testing/home";
import { projected } from "@/lib/testing/lineage";
import { createDatabase, sql } from "@/lib/testing/postgres";
import { backUp } from "../backups/backup";
import { readBackup } from "../backups/folder";
import { restore } from "../backups/restore";

const RELEASE = join(import.meta.dirname, "../backups/fixtures/0.1.0");
const [PASSWORD, EMAIL] = ["hunter2Xy", "kim@leak.example"];
const CONDITION = "where u.has_password=true and reset_token=o.id";

const job = { namespace: "jobs", name: `load --password ${PASSWORD}` };
const query = `COPY t FROM 's3://b' SECRET_ACCESS_KEY '${PASSWORD}' ${CONDITION}`;
const columnMetrics = { email: { min: EMAIL } };
const EVENT = JSON.stringify({
  eventType: "FAIL",
  eventTime: new Date(),
  job: { ...job, facets: { sql: { query } } },
  run: {
    runId: "r1",
    facets: {
      environmentVariables: { environmentVariables: [{ name: "PGPASSWORD", value: PASSWORD }] },
      errorMessage: { message: `Bearer ${PASSWORD}` },
    },
  },
  inputs: [{ namespace: "db", name: "people", inputFacets: { dataQualityMetrics: { columnMetrics } } }],
});
const PLAIN = '{"eventTime": "2026-03-01", "job": {"name": "plain"}, "snapshot": 8744736658442914487}';

/** Adds the rows that release 0.1.0 made of these events. The chunk also holds a repeat, as one of its batches could. */
async function logAsReleased(url) {
  const [jobId, inputId] = [nodeId("job", job), nodeId("dataset", { namespace: "db", name: "people" })];
  const [runId, facetId] = [runKey(jobId, "r1"), digest(`sql\0${JSON.stringify({ query })}`)];
  const body = brotliCompressSync(EVENT + EVENT + PLAIN);
  const [{ id }] = await sql(url, "INSERT INTO lineage_chunks (body) VALUES ($1) RETURNING id", [body]);
  const seen = "now(), now()";
  await sql(
    url,
    `INSERT INTO lineage_events (id, chunk_id, start, length, node_id, run_id, sender) VALUES
       ('${parseEvent(EVENT).id}', ${id}, 0, ${EVENT.length}, '${jobId}', '${runId}', 'etl'),
       ('${parseEvent(PLAIN).id}', ${id}, ${2 * EVENT.length}, ${PLAIN.length}, '${jobId}', NULL, 'etl');
     INSERT INTO lineage_nodes (id, type, namespace, name, canonical_id, standing, first_seen, last_seen, since_chunk)
       VALUES ('${jobId}', 'job', 'jobs', '${job.name}', '${jobId}', 1, ${seen}, ${id}),
         ('${inputId}', 'dataset', 'db', 'people', '${inputId}', 1, ${seen}, ${id});
     UPDATE lineage_nodes SET last_run_at = now() WHERE id = '${jobId}';
     INSERT INTO lineage_edges VALUES ('${jobId}', 'input', '${inputId}', 'run', ${seen}, NULL, ${id});
     INSERT INTO lineage_runs (id, job_id, run_id, state, reported, first_seen, last_seen, error, since_chunk)
       VALUES ('${runId}', '${jobId}', 'r1', 'failed', true, ${seen}, 'Bearer ${PASSWORD}', ${id});
     INSERT INTO lineage_facets
       VALUES ('${facetId}', $$${JSON.stringify({ query: query.replace(/=(true|o\.id)/g, "=***") })}$$);
     INSERT INTO lineage_node_facets VALUES ('${jobId}', '${facetId}', 'sql', false, ${seen}, ${id})`,
  );
}

/** Makes one of the release's publishes quote the address wherever 0.1.0 could, and marks its column. */
async function leakAsReleased(url) {
  const [{ id, pipeline, table, audit }] = await sql(
    url,
    `SELECT p.id, pipeline, t.name AS table, audit_id AS audit FROM publishes p JOIN publish_tables t ON publish_id = p.id
     WHERE state = 'published' AND EXISTS (SELECT FROM approvals WHERE publish_id = p.id) ORDER BY seq DESC LIMIT 1`,
  );
  const fault = `invalid input syntax for type integer: "${EMAIL}"`;
  const sample = JSON.stringify({ columns: ["email", "city"], rows: [[EMAIL, "Kyiv"]] });
  await sql(
    url,
    `UPDATE pipelines SET definition = jsonb_set(definition, '{tables}', (
       SELECT jsonb_agg(one || '{"sensitive": ["email"]}') || '{"name": "people", "sensitive": ["email"]}'
       FROM jsonb_array_elements(definition->'tables') one)) WHERE name = '${pipeline}';
     INSERT INTO results (audit_id, name, table_name, type, status, blocking, message, sample) VALUES
       ('${audit}', 'sampled', '${table}', 'expression', 'warn', false, NULL, '${sample}'),
       ('${audit}', 'tried', NULL, 'can_publish', 'warn', false, 'The live table refuses these rows: ${fault}.', NULL);
     UPDATE operations SET reason = 'Postgres did not make the change: nobody is ${EMAIL}.' WHERE publish_id = '${id}';
     INSERT INTO actions (actor_id, actor_name, action, subject_type, subject_id, pipeline, details)
       VALUES ('system', 'Tidegate', 'publish.fail', 'publish', '${id}', '${pipeline}',
         jsonb_build_object('note', 'Postgres did not make the change: ${fault}.'))`,
  );
  return (await sql(url, "SELECT id, evidence FROM publishes WHERE id = $1", [id]))[0];
}

const home = createHome();
let [database, copy, server, api, publish] = [];

beforeAll(async () => {
  [database, copy] = [await createDatabase(), await createDatabase()];
  const { url } = database;
  Object.assign(process.env, {
    DATABASE_URL: url,
    TIDEGATE_SECRET: SECRET,
    TIDEGATE_ADMIN_TOKEN: ADMIN_TOKEN,
  });
  await restore(readBackup(RELEASE), { databaseUrl: url, upToDate: true });
  // Nothing may call the warehouse that the release's database was made beside.
  await sql(url, "UPDATE stores SET encrypted = ''; DELETE FROM alert_destinations");
  await logAsReleased(url);
  publish = await leakAsReleased(url);
  expect(await tablesHolding(url, PASSWORD)).toHaveLength(4);
  expect(await tablesHolding(url, EMAIL)).toHaveLength(4);
  server = await startServer({ host: "127.0.0.1", port: 0, app: router() });
  api = testApi(server.url);
}, 120_000);

afterAll(async () => {
  await server?.stop();
  await Promise.all([database.drop(), copy.drop(), removeHome(home)]);
});

test("the upgrade cleans the log, and a repeat of an old event still counts once", async () => {
  const { events } = await projected(api);
  const { id } = await api.post("/lineage", EVENT);
  expect(await projected(api)).toMatchObject({ events });

  const { event } = await api.get(`/lineage/events/${id}`);
  expect(event.job.facets.sql.query).toBe(query.replace(PASSWORD, "***"));
  const exported = (await api.get("/lineage/export")).split("\n");
  expect(exported.find((line) => line.includes("8744736658442914487"))).toBe(PLAIN);
});

test("a job whose name held a secret keeps its runs, edges and facets, with ordinary SQL whole again", async () => {
  const name = encodeURIComponent("load --password ***");
  expect(await api.get(`/run?namespace=jobs&job=${name}&runId=r1`)).toMatchObject({ state: "failed" });
  expect((await api.get(`/graph?type=job&namespace=jobs&name=${name}`)).edges).toHaveLength(1);
  expect(JSON.stringify(await api.get(`/job?namespace=jobs&name=${name}`))).toContain(CONDITION);
});

test("the values of marked columns are erased, and the rest of the record stands", async () => {
  const { evidence, results, timeline } = await api.get(`/publishes/${publish.id}`);
  expect(evidence).toBe(publish.evidence);
  expect(results.find(({ name }) => name === "sampled").sample.rows).toEqual([["••••", "Kyiv"]]);
  expect(JSON.stringify(timeline)).toContain("invalid input syntax for type integer");
  await expect(sql(database.url, "UPDATE actions SET details = '{}' WHERE NOT sample")).rejects.toThrow(
    "append-only",
  );
});

test("a backup holds no secret and no sensitive value, from before the upgrade or after", async () => {
  await api.post("/lineage", EVENT.replace("r1", "r2"));
  await api.call("POST", "/lineage", `{"name": "x --password ${PASSWORD}", "Bearer ${PASSWORD}": `);
  await expect.poll(async () => (await api.get("/lineage/refusals")).items).toHaveLength(1);
  await projected(api);

  const folder = join(home, "backup");
  await backUp(folder, { databaseUrl: database.url, secret: SECRET });
  await restore(readBackup(folder), { databaseUrl: copy.url, upToDate: true });
  expect(await tablesHolding(copy.url, CONDITION)).toEqual(["lineage_facets", "lineage_chunks"]);
  expect(await tablesHolding(copy.url, PASSWORD)).toEqual([]);
  expect(await tablesHolding(copy.url, EMAIL)).toEqual([]);
}, 60_000);
