import assert from "node:assert/strict";
import { copyFile, mkdir, mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { PublishView } from "@/lib/model/publishes/publish";
import { packageRoot } from "@/lib/platform/paths";
import { sql } from "@/lib/testing/postgres";
import { runProgram } from "@/peers/support/programs";
import { pythonTools } from "@/peers/support/python";
import { type Benchmark, inTurns, median, ms, timed } from "./support/figures";
import { Gate } from "./support/gate";
import { count, scaled } from "./support/scale";

const ROUNDS = 3;
const EXAMPLE = join(packageRoot(), "examples", "dbt-postgres");

const CODES = ["status", "channel", "country", "currency", "carrier"];
const VALUES = ["a", "b", "c", "d"];

export const tables = (rows: number): string => `
  CREATE TABLE customers AS SELECT generate_series(1, 50000) AS id;
  CREATE TABLE orders AS
  SELECT n AS id, 'INV-' || n AS invoice_no, 1 + n % 50000 AS customer_id, nullif(n % 1000000, 7) AS billing_id,
         (n % 500)::numeric(10, 2) AS price, n % 9 AS quantity, date '2026-01-01' + n % 365 AS day,
         ${CODES.map((code, at) => `chr(97 + (n + ${at}) % ${at === 0 ? 5 : 4}) AS ${code}`)}
  FROM generate_series(1, ${rows}) n`;

const NOT_NULL = ["id", "invoice_no", "customer_id", "billing_id", "price", "quantity", "day", ...CODES];

/** Two of them fail, so that the two tools have something to agree on. */
export const CHECKS = [
  ...NOT_NULL.map((column) => ({ type: "not_null" as const, column })),
  ...CODES.map((column) => ({ type: "accepted_values" as const, column, values: VALUES })),
  ...["id", "invoice_no"].map((column) => ({ type: "unique" as const, column })),
  { type: "relationships" as const, column: "customer_id", to: "customers", field: "id" },
].map((check) => ({ ...check, name: `${check.type}_${check.column}` }));

/** A dbt project with the same checks, on the very tables that Tidegate has sealed. */
async function writeProject(folder: string, schema: string): Promise<void> {
  const tests = CHECKS.map(({ type, name, column, ...rest }) => {
    const to = "to" in rest ? { to: "source('sealed', 'customers')" } : {};
    return { [type]: { name, arguments: { column_name: column, ...rest, ...to } } };
  });
  const source = {
    name: "sealed",
    schema,
    tables: [{ name: "customers" }, { name: "orders", data_tests: tests }],
  };
  await mkdir(join(folder, "models"));
  await writeFile(join(folder, "models", "sources.yml"), JSON.stringify({ version: 2, sources: [source] }));
  await writeFile(join(folder, "dbt_project.yml"), JSON.stringify({ name: "bench", profile: "billing" }));
  await copyFile(join(EXAMPLE, "profiles.yml"), join(folder, "profiles.yml"));
}

type RunResults = { elapsed_time: number; results: { unique_id: string; status: string }[] };

async function dbtTest(bin: string, cwd: string, writerUrl: string): Promise<RunResults> {
  const { hostname, port, pathname, username, password } = new URL(writerUrl);
  const env = {
    DO_NOT_TRACK: "1",
    PGHOST: hostname,
    PGPORT: port,
    PGDATABASE: pathname.slice(1),
    PGUSER: username,
    PGPASSWORD: password,
  };
  const { code, output } = await runProgram(join(bin, "dbt"), ["test", "--threads", "2"], { cwd, env });
  assert.equal(code, 1, output);
  return JSON.parse(await readFile(join(cwd, "target", "run_results.json"), "utf8"));
}

const outcomesOf = ({ results }: PublishView): string[] =>
  results
    .filter(({ type }) => CHECKS.some((check) => check.type === type))
    .map(({ name, status }) => `${name} ${status}`);

export const audit: Benchmark = () =>
  Gate.with(async (gate) => {
    const rows = scaled(3_000_000);
    const bin = await pythonTools(join(EXAMPLE, "requirements.txt"));
    await gate.define({ name: "shop", tables: [{ name: "orders", checks: CHECKS }, { name: "customers" }] });
    // A diff follows each verdict. It is no part of the audit, and waiting for it would double this run.
    await sql(
      gate.tidegate.databaseUrl,
      "CREATE RULE no_diffs AS ON INSERT TO table_diffs DO INSTEAD NOTHING",
    );
    let publish = await gate.act(await gate.write("shop", tables(rows)), "submit", "blocked");
    const folder = await mkdtemp(join(tmpdir(), "tidegate-bench-"));
    await writeProject(folder, publish.version ?? "");

    const startUps: number[] = [];
    const times = await inTurns(ROUNDS, {
      ours: () =>
        timed(async () => {
          publish = await gate.act(publish, "reaudit", "blocked");
        }),
      async dbt() {
        const began = performance.now();
        const { elapsed_time, results } = await dbtTest(bin, folder, gate.warehouse.writer.url);
        startUps.push(performance.now() - began - elapsed_time * 1000);
        const theirs = results.map(({ unique_id, status }) => `${unique_id.split(".")[2]} ${status}`);
        assert.deepEqual(outcomesOf(publish).sort(), theirs.sort());
        return elapsed_time * 1000;
      },
    }).finally(() => rm(folder, { recursive: true }));

    const [ours, dbt, startUp] = [median(times.ours), median(times.dbt), median(startUps)];
    const work = `audit of ${CHECKS.length} checks on ${count(rows)} rows: faster than dbt test`;
    return [
      { work, measured: `${ms(ours)}, ${ms(dbt)}`, value: dbt / ours, target: { least: 5 } },
      {
        work: `${work}, with its start-up`,
        measured: `${ms(startUp)} of start-up`,
        value: (dbt + startUp) / ours,
      },
    ];
  });
