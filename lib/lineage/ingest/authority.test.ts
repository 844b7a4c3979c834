import { expect, test } from "vitest";
import type { PipelineView } from "@/lib/model/pipelines/pipeline";
import { db } from "@/lib/platform/db/client";
import { newId } from "@/lib/platform/ids";
import type { TestApi } from "@/lib/testing/api";
import { orders, type TestPipeline, withWarehouse } from "@/lib/testing/gate";
import { projected, runEvent, send } from "@/lib/testing/lineage";
import { createPipelineToken } from "@/lib/testing/people";
import { withTidegate } from "@/lib/testing/tidegate";

const tidegate = withTidegate();
const gate = withWarehouse(tidegate);

type Sender = { api: TestApi };
type Name = { namespace: string; name: string };

let minutes = 0;
const nextTime = () => new Date(Date.UTC(2026, 2, 1, 0, ++minutes)).toISOString();
const token = (pipelines: string[] = [], name?: string) => createPipelineToken(tidegate.url, pipelines, name);
const looseDataset = (): Name => ({ namespace: "lake", name: `table_${newId()}` });

function assertion(dataset: Name, success: boolean, facets = {}, run = {}) {
  const assertions = [{ assertion: "not_null", column: "id", success }];
  const input = { ...dataset, facets, inputFacets: { dataQualityAssertions: { assertions } } };
  return runEvent("tests", [input], [], { eventTime: nextTime(), run: { runId: newId(), facets: run } });
}

const report = ({ api }: Sender, dataset: Name, success: boolean) => send(api, assertion(dataset, success));

function upload({ api }: Sender, pipeline: string, status: "pass" | "fail", invocation = newId()) {
  return api.post(`/pipelines/${pipeline}/audits`, {
    metadata: {
      dbt_schema_version: "https://schemas.getdbt.com/dbt/run-results/v6.json",
      generated_at: nextTime(),
      invocation_id: invocation,
    },
    results: [
      { unique_id: "test.shop.not_null_orders_id.1a2b3c4d5e", status, failures: Number(status === "fail") },
    ],
    args: { which: "test" },
  });
}

async function openOn({ name }: { name: string }): Promise<number> {
  const { items } = await tidegate.api.get("/incidents?state=open&limit=200");
  return items.filter(({ dataset, pipeline }) => dataset === name || pipeline === name).length;
}

async function gatedTable(): Promise<Name & { pipeline: string }> {
  const pipeline = await gate.pipeline({ approval: "auto" });
  await pipeline.publish(orders(1));
  const [{ namespace, name }] = (await tidegate.api.get<PipelineView>(`/pipelines/${pipeline.name}`))
    .datasets;
  return { namespace, name, pipeline: pipeline.name };
}

async function rebuild() {
  await tidegate.api.post("/lineage/rebuild");
  await projected(tidegate.api);
}

async function loadFrom(downstream: TestPipeline, { namespace, name }: Name, id: number) {
  const publish = await downstream.open();
  await downstream.write(publish, orders(id));
  const output = { namespace, name: `${name.split(".")[0]}.${publish.branch}.orders` };
  const eventTime = new Date().toISOString();
  await send(tidegate.api, runEvent(downstream.name, [{ namespace, name }], [output], { eventTime }));
  return (await downstream.act(publish, "submit")).state;
}

test("on a gated table, only its pipeline's token or an admin ends an incident, also after a rebuild", async () => {
  const table = await gatedTable();
  const [own, lineageOnly, foreign] = [await token([table.pipeline]), await token(), await token(["other"])];
  await report(own, table, false);
  const pass = assertion(table, true);
  for (const { api } of [lineageOnly, foreign]) await send(api, pass);
  expect(await openOn(table)).toBe(1);
  await rebuild();
  expect(await openOn(table)).toBe(1);
  expect((await lineageOnly.api.post("/lineage", pass)).doubts[0]).toMatch(/do not count/);

  await send((await token([table.pipeline], "Another")).api, pass);
  expect(await openOn(table)).toBe(0);
  await report(own, table, false);
  await report(tidegate, table, true);
  expect(await openOn(table)).toBe(0);
});

test("nobody else holds a gated table's downstream, under any of its names or by a result file", async () => {
  const table = await gatedTable();
  const downstream = await gate.pipeline({ approval: "auto" });
  await tidegate.api.put("/pipelines/bystander", { name: "bystander" });
  const outsider = await token(["bystander"]);
  const symlinks = { identifiers: [{ ...table, type: "TABLE" }] };
  const [early, late] = [looseDataset(), looseDataset()];
  await report(outsider, table, false);
  await report(outsider, { ...table, namespace: table.namespace.replace("postgres:", "postgresql:") }, false);
  await send(outsider.api, assertion(early, false, { symlinks }));
  await report(outsider, early, false);
  await report(outsider, late, false);
  await send(outsider.api, runEvent("link", [{ ...late, facets: { symlinks } }], []));
  await outsider.api.post("/pipelines/bystander/audits", assertion(table, false));
  await rebuild();

  expect(await loadFrom(downstream, table, 1)).toBe("published");
  expect([await openOn(table), await openOn(early)]).toEqual([0, 0]);
  await report(await token([table.pipeline]), table, false);
  expect(await loadFrom(downstream, table, 2)).toBe("pending");
  expect(await downstream.ids()).toEqual([1]);
});

test("elsewhere, each reporter ends only its own failure", async () => {
  const dataset = looseDataset();
  const [one, other] = [await token(), await token()];
  await report(one, dataset, false);
  for (const sender of [other, tidegate]) await report(sender, dataset, true);
  await rebuild();
  expect(await openOn(dataset)).toBe(1);
  await report(other, dataset, false);
  await report(one, dataset, true);
  expect(await openOn(dataset)).toBe(1);
  await report(other, dataset, true);
  expect(await openOn(dataset)).toBe(0);
});

test("a token speaks for the one that it has replaced", async () => {
  const dataset = looseDataset();
  const [old, successor, stranger] = [
    await token([], "Airflow"),
    await token([], "Airflow"),
    await token([], "Spark"),
  ];
  await report(old, dataset, false);
  await tidegate.api.call("DELETE", `/tokens/${old.id}`);
  await report(stranger, dataset, true);
  expect(await openOn(dataset)).toBe(1);
  await report(successor, dataset, true);
  expect(await openOn(dataset)).toBe(0);
});

test("a failure from 0.1.0, whose reporter is not known, ends at the next pass that counts", async () => {
  const [loose, table] = [looseDataset(), await gatedTable()];
  for (const dataset of [loose, table]) await report(tidegate, dataset, false);
  await db().$executeRaw`UPDATE observations SET reporters = DEFAULT`;
  const sender = await token();
  for (const dataset of [loose, table]) await report(sender, dataset, true);
  expect([await openOn(loose), await openOn(table)]).toEqual([0, 1]);
});

test("a result file's failure is ended by its sender, or by any token of a gated pipeline", async () => {
  const observed = await tidegate.api.put<PipelineView>("/pipelines/observed", { name: "observed" });
  const gated = await gate.pipeline();
  const [one, other] = [await token(["observed", gated.name]), await token(["observed", gated.name])];
  for (const { name } of [observed, gated]) {
    await upload(one, name, "fail");
    await upload(other, name, "pass");
  }
  expect([await openOn(observed), await openOn(gated)]).toEqual([1, 0]);
  await upload(one, observed.name, "pass");
  expect(await openOn(observed)).toBe(0);
});

test("another pipeline's file that names the same dbt run takes over no failure of a gated table", async () => {
  await tidegate.api.put("/pipelines/mimic", { name: "mimic" });
  const mimic = await token(["mimic"]);
  const table = await gatedTable();
  const invocation = newId();
  await send(tidegate.api, assertion(table, false, {}, { dbt_run: { invocation_id: invocation } }));
  await upload(mimic, "mimic", "fail", invocation);
  await upload(mimic, "mimic", "pass");
  expect(await openOn(table)).toBe(1);
});
