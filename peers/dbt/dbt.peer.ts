import { cp, mkdtemp, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { afterAll, beforeAll, beforeEach, expect, test } from "vitest";
import type { PublishView } from "@/lib/model/publishes/publish";
import { packageRoot } from "@/lib/platform/paths";
import { ADMIN_TOKEN } from "@/lib/testing/api";
import { withTidegate } from "@/lib/testing/tidegate";
import { createWarehouse, type Warehouse } from "@/lib/testing/warehouse";
import { runProgram, runTidegate } from "../support/programs";
import { pythonTools } from "../support/python";

const EXAMPLE = join(packageRoot(), "examples", "dbt-postgres");
const LEFTOVERS = /\/(\.venv|target|live|logs)$/;

const tidegate = withTidegate();
let warehouse: Warehouse;
let cwd: string;
let env: Record<string, string>;
let pipelineToken: string;
let newest: PublishView;

beforeAll(async () => {
  const bin = await pythonTools(join(EXAMPLE, "requirements.txt"));
  cwd = await mkdtemp(join(tmpdir(), "tidegate-dbt-"));
  await cp(EXAMPLE, cwd, { recursive: true, filter: (path) => !LEFTOVERS.test(path) });
  warehouse = await createWarehouse();
  const url = new URL(warehouse.writer.url);
  env = {
    PATH: `${bin}${delimiter}${process.env.PATH}`,
    DO_NOT_TRACK: "1",
    DBT_PROFILES_DIR: cwd,
    PGHOST: url.searchParams.get("host") ?? decodeURIComponent(url.hostname),
    PGPORT: url.searchParams.get("port") ?? (url.port || "5432"),
    PGDATABASE: warehouse.database,
    PGUSER: url.username,
    PGPASSWORD: url.password,
  };
});

afterAll(async () => {
  await warehouse?.drop();
  if (cwd) await rm(cwd, { recursive: true });
});

// The tests are one story, and each goes on from the one before.
beforeEach(({ task, skip }) => skip(task.file.tasks.some(({ result }) => result?.state === "fail")));

async function dbt(args: string[], more: Record<string, string> = {}): Promise<void> {
  const { code, output } = await runProgram("dbt", args, { cwd, env: { ...env, ...more } });
  expect(code, output).toBe(0);
}

async function cli(args: string[], expectedCode = 0, token = ADMIN_TOKEN): Promise<string> {
  const place = { cwd, env: { ...env, TIDEGATE_URL: tidegate.url, TIDEGATE_TOKEN: token } };
  const { code, stdout, output } = await runTidegate(args, place);
  expect(code, output).toBe(expectedCode);
  return stdout;
}

async function gatedBuild(key: string, expectedCode: number, ...dbtArgs: string[]): Promise<PublishView> {
  const run = ["run", "shop", "--key", key, "--report", "target/run_results.json", "--json"];
  return JSON.parse(await cli([...run, "--", "dbt", "build", ...dbtArgs], expectedCode, pipelineToken));
}

async function publish(key: string, ...dbtArgs: string[]): Promise<void> {
  newest = await gatedBuild(key, 10, ...dbtArgs);
  await cli(["approve", newest.id, "--yes"]);
}

const load = async (name: string) => warehouse.writer.sql(await readFile(join(cwd, "sql", name), "utf8"));
const setPlan = (plan: string) =>
  warehouse.writer.sql("UPDATE raw.customers SET plan = $1 WHERE id = 1", [plan]);
const read = async (query: string) => (await warehouse.reader.sql(query)).flatMap(Object.values);
const ordersSeen = () =>
  read("SELECT (SELECT count(*)::int FROM finance.fct_orders) AS direct, billed FROM bi.billed_orders");
const planHistory = () =>
  read("SELECT plan FROM finance.customer_history WHERE id = 1 ORDER BY dbt_valid_from");

test("a schema that plain dbt built is adopted, with its consumer's grant and view", async () => {
  await load("sources.sql");
  await dbt(["build"]);
  const { reader, writer } = warehouse;
  await writer.sql(`GRANT USAGE ON SCHEMA finance TO ${reader.name};
    GRANT SELECT ON ALL TABLES IN SCHEMA finance TO ${reader.name}`);
  await reader.sql(`CREATE SCHEMA bi;
    CREATE VIEW bi.billed_orders AS SELECT count(billing_id)::int AS billed FROM finance.fct_orders`);

  await tidegate.api.put("/stores/shop", warehouse.store);
  await cli(["apply", "tidegate.yml"]);
  const grant = `GRANT ${reader.name} TO ${warehouse.gate.name}`;
  expect(await cli(["adopt", "shop", "--yes"], 1)).toContain(grant);
  await warehouse.admin.sql(grant);
  expect(await cli(["adopt", "shop", "--yes"])).toContain("Adopted 4 tables.");
  const created = await tidegate.api.post<{ token: string }>("/tokens", {
    name: "dbt",
    pipelines: ["shop"],
  });
  pipelineToken = created.token;

  expect(await ordersSeen()).toEqual([100, 100]);
  await expect(writer.sql("DELETE FROM finance.fct_orders")).rejects.toThrow();
});

test("12 null billing ids fail a dbt test, which blocks by name and leaves production unchanged", async () => {
  await load("bad_load.sql");
  const { id, results } = await gatedBuild("day-1", 11);
  expect(results.filter(({ status }) => status === "fail")).toMatchObject([
    { name: "not_null_fct_orders_billing_id", table: "fct_orders", column: "billing_id", failedRows: 12 },
  ]);
  expect(await cli(["show", id])).toContain("not_null_fct_orders_billing_id (12 failing rows)");
  expect(await ordersSeen()).toEqual([100, 100]);
});

test("the fixed load goes live when it is approved, and not before", async () => {
  await load("fix_load.sql");
  await setPlan("plus");
  const { id } = await gatedBuild("day-1", 10);
  expect(await ordersSeen()).toEqual([100, 100]);
  await cli(["approve", id, "--yes"]);
  expect(await ordersSeen()).toEqual([150, 150]);
  expect(await read("SELECT sum(orders)::int FROM finance.daily_revenue")).toEqual([150]);
});

test("a model with a custom schema is published through the branch, and nowhere else", async () => {
  const homes = await warehouse.admin.sql(`SELECT
    (SELECT sum(revenue)::int FROM finance.revenue_by_region) AS gated,
    (SELECT sum(revenue)::int FROM finance_reporting.revenue_by_region) AS before,
    (SELECT count(*)::int FROM pg_namespace WHERE nspname LIKE '%reporting') AS schemas`);
  expect(homes).toEqual([{ gated: 1500, before: 1000, schemas: 1 }]);
});

test("a snapshot and an incremental model keep their history over three publishes", async () => {
  // With the source emptied, the earlier orders can only come from the copy of the live table.
  await warehouse.writer.sql("TRUNCATE raw.orders");
  await setPlan("pro");
  await publish("day-2");
  await warehouse.writer.sql("INSERT INTO raw.orders VALUES (151, 1, 'B-151', 10, '2026-03-12', now())");
  await setPlan("max");
  await publish("day-3");
  expect(await planHistory()).toEqual(["basic", "plus", "pro", "max"]);
  expect(await ordersSeen()).toEqual([151, 151]);
});

test("a rollback brings back the earlier rows", async () => {
  await cli(["rollback", newest.id, "--reason", "Order 151 is a duplicate", "--yes"]);
  expect(await planHistory()).toEqual(["basic", "plus", "pro"]);
  expect(await ordersSeen()).toEqual([150, 150]);
});

test("a partial run reads what it does not build from production, and leaves that as it is", async () => {
  await warehouse.writer.sql("UPDATE raw.customers SET region = 'west'");
  await dbt(["parse", "--target-path", "live"], { TIDEGATE_BRANCH: "finance" });
  await publish("regions", "--select", "revenue_by_region", "--defer", "--state", "live");

  const tables = newest.tables.map(({ name }) => name);
  expect(tables).toContain("revenue_by_region");
  expect(tables).not.toContain("dim_customers");
  for (const table of ["revenue_by_region", "dim_customers"]) {
    const regions = await warehouse.admin.sql(`SELECT DISTINCT region FROM finance.${table} ORDER BY 1`);
    expect(regions).toEqual([{ region: "north" }, { region: "south" }]);
  }
});

test("after eject, plain dbt builds on the same tables and the consumer's view still works", async () => {
  await cli(["eject", "shop", "--yes"]);
  expect(await ordersSeen()).toEqual([150, 150]);
  await dbt(["build"]);
  expect(await ordersSeen()).toEqual([151, 151]);
  expect(await planHistory()).toEqual(["basic", "plus", "pro", "max"]);
});
