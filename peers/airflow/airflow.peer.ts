import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { expect, onTestFailed, onTestFinished, test } from "vitest";
import { db } from "@/lib/platform/db";
import { edgesOf } from "@/lib/testing/lineage";
import { withTidegate } from "@/lib/testing/tidegate";
import { createWarehouse } from "@/lib/testing/warehouse";
import { columnEdges, expectCleanIngest, openLineageEnv, runsOf } from "../support/openlineage";
import { freePort } from "../support/ports";
import { runProgram } from "../support/programs";
import { pythonTools } from "../support/python";

const PATIENCE = { timeout: 240_000, interval: 1000 };
const tidegate = withTidegate();

/** Runs a part of Airflow, with its children, until the test ends. */
function startAirflow(args: string[], env: Record<string, string>): void {
  const child = spawn("airflow", args, { env: { ...process.env, ...env }, detached: true });
  let output = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (output += text));
  onTestFailed(() => console.error(`airflow ${args[0]}:\n${output.slice(-6000)}`));
  onTestFinished(async () => {
    if (child.exitCode !== null || !child.pid) return;
    process.kill(-child.pid, "SIGKILL");
    await once(child, "exit");
  });
}

test("Airflow's provider gives tasks under their DAGs, one shared source, and a failure", {
  timeout: 900_000,
}, async () => {
  const { api } = tidegate;
  const bin = await pythonTools(join(import.meta.dirname, "requirements.txt"));
  const home = await mkdtemp(join(tmpdir(), "tidegate-airflow-"));
  const warehouse = await createWarehouse();
  onTestFinished(async () => {
    await warehouse.drop();
    await rm(home, { recursive: true, maxRetries: 3 });
  });
  await warehouse.writer.sql(`CREATE SCHEMA shop;
    CREATE TABLE shop.orders AS SELECT 1 AS id, 10 AS amount;
    CREATE TABLE shop.north (LIKE shop.orders); CREATE TABLE shop.south (LIKE shop.orders);
    CREATE TABLE shop.totals (amount int)`);

  const port = await freePort();
  const env = {
    ...(await openLineageEnv(tidegate, "airflow")),
    PATH: `${bin}${delimiter}${process.env.PATH}`,
    AIRFLOW_HOME: home,
    AIRFLOW_CONN_WAREHOUSE: warehouse.writer.url,
    AIRFLOW__API__BASE_URL: `http://127.0.0.1:${port}`,
    AIRFLOW__CORE__DAGS_FOLDER: join(import.meta.dirname, "dags"),
    AIRFLOW__CORE__DAGS_ARE_PAUSED_AT_CREATION: "false",
    AIRFLOW__CORE__LOAD_EXAMPLES: "false",
    AIRFLOW__CORE__PARALLELISM: "2",
    // The provider drops an event that takes it 10 s to make, as it can on a busy machine.
    AIRFLOW__OPENLINEAGE__EXECUTION_TIMEOUT: "90",
  };
  const airflow = async (...args: string[]) => {
    const { code, output } = await runProgram("airflow", args, { env });
    expect(code, output).toBe(0);
  };
  await airflow("db", "migrate");
  startAirflow(["api-server", "--host", "127.0.0.1", "--port", String(port), "--workers", "1"], env);
  await airflow("dags", "reserialize");
  const health = async () => (await fetch(`http://127.0.0.1:${port}/api/v2/monitor/health`)).status;
  await expect.poll(health, PATIENCE).toBe(200);
  startAirflow(["scheduler", "--skip-serve-logs"], env);

  const runs = () => runsOf(api);
  const states = async () => Object.fromEntries((await runs()).map(({ job, state }) => [job.name, state]));
  await expect.poll(states, PATIENCE).toEqual({
    north: "completed",
    "north.load": "completed",
    "north.total": "completed",
    south: "failed",
    "south.load": "completed",
    "south.total": "failed",
  });
  await expectCleanIngest(api);

  const byJob = Object.fromEntries((await runs()).map((run) => [run.job.name, run]));
  expect.soft(byJob["south.total"]).toMatchObject({
    parentId: byJob.south?.id,
    error: expect.stringContaining("division by zero"),
  });
  expect.soft(await db().lineageRun.count({ where: { nominalStart: { not: null } } })).toBe(6);
  const table = (name: string) => `${warehouse.database}.shop.${name}`;
  const source = await db().lineageNode.findFirstOrThrow({ where: { name: table("orders") } });
  expect
    .soft(await edgesOf(api, source.name, { namespace: source.namespace }))
    .toEqual(
      ["north", "south"]
        .flatMap((region) => [
          `${table("orders")} > ${region}.load`,
          `${region}.load > ${table(region)}`,
          `${table(region)} > ${region}.total`,
          `${region}.total > ${table("totals")}`,
        ])
        .sort(),
    );
  expect.soft(await columnEdges()).toContain(`${table("orders.amount")} > ${table("north.amount")}`);
});
