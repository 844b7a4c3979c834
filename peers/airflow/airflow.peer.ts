import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { db } from "@/lib/platform/db/client";
import { edgesOf } from "@/lib/testing/lineage";
import { withTidegate } from "@/lib/testing/tidegate";
import { createWarehouse } from "@/lib/testing/warehouse";
import { columnEdges, expectCleanIngest, openLineageEnv, runsOf } from "../support/openlineage";
import { PATIENCE } from "../support/orchestrated";
import { startAirflow } from "./start";

const tidegate = withTidegate();

test("Airflow's provider gives tasks under their DAGs, one shared source, and a failure", {
  timeout: 900_000,
}, async () => {
  const { api } = tidegate;
  const warehouse = await createWarehouse();
  onTestFinished(() => warehouse.drop());
  await warehouse.writer.sql(`CREATE SCHEMA shop;
    CREATE TABLE shop.orders AS SELECT 1 AS id, 10 AS amount;
    CREATE TABLE shop.north (LIKE shop.orders); CREATE TABLE shop.south (LIKE shop.orders);
    CREATE TABLE shop.totals (amount int)`);

  await startAirflow(join(import.meta.dirname, "dags"), {
    ...(await openLineageEnv(tidegate, "airflow")),
    AIRFLOW_CONN_WAREHOUSE: warehouse.writer.url,
  });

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
