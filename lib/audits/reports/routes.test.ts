import { expect, test } from "vitest";
import { rebuildProjection } from "@/lib/lineage/projection/maintenance";
import { db } from "@/lib/platform/db/client";
import { ADMIN_TOKEN, testApi } from "@/lib/testing/api";
import { orders, withWarehouse } from "@/lib/testing/gate";
import { projected, send } from "@/lib/testing/lineage";
import { withTidegate } from "@/lib/testing/tidegate";

const tidegate = withTidegate();
const gate = withWarehouse(tidegate);

test("a pipeline's token reports for it alone, a repeat is kept once, and models are not counted", async () => {
  for (const name of ["own", "other"]) await tidegate.api.put(`/pipelines/${name}`, { name });
  const { token } = await tidegate.api.post("/tokens", { name: "dbt", pipelines: ["own"] });
  const api = testApi(tidegate.url, { authorization: `Bearer ${token}` });
  const file = {
    results: [
      { unique_id: "test.p.a\0", status: "fail", failures: 2 ** 40 },
      { unique_id: "unit_test.p.m.b", status: "pass" },
      { unique_id: "model.p.c", status: "error" },
    ],
  };

  const receipt = await api.post("/pipelines/own/audits", file);
  expect(receipt).toEqual({
    id: expect.any(String),
    format: "dbt",
    counts: { pass: 1, warn: 0, fail: 1, error: 0, skipped: 0 },
  });
  expect(await api.post("/pipelines/own/audits", file)).toEqual(receipt);
  expect((await api.call("POST", "/pipelines/other/audits", file)).status).toBe(403);
});

function failedAssertion(name, runId, eventType = "COMPLETE") {
  const assertions = [{ assertion: "unique", name: "one_each", success: false }];
  return {
    eventType,
    eventTime: "2026-01-01T00:00:00Z",
    job: { namespace: "dbt", name: "tests" },
    run: { runId, facets: { dbt_run: { invocation_id: runId } } },
    inputs: [{ namespace: "db", name, facets: { dataQualityAssertions: { assertions } } }],
  };
}

test("an assertion opens an incident with no pipeline, and counts once beside its dbt file", async () => {
  const { api } = tidegate;
  const figures = () => api.get("/reliability?to=2026-01-02");
  const before = (await figures()).openIncidents;
  const once = { checkPassRate: { passed: 0, total: 1 }, openIncidents: before + 1 };
  await send(api, failedAssertion("s.t", "r1"), failedAssertion("s.t", "r1", "OTHER"));
  expect(await figures()).toMatchObject(once);

  await api.put("/pipelines/twin", { name: "twin" });
  await api.post("/pipelines/twin/audits", {
    metadata: { invocation_id: "r1", generated_at: "2026-01-01T00:00:00Z" },
    results: [{ unique_id: "test.p.one_each", status: "fail" }],
  });
  await send(api, failedAssertion("s.t", "r1", "FAIL"));
  expect(await figures()).toMatchObject(once);
  expect((await api.get("/pipelines/twin/results")).items).toMatchObject([{ format: "dbt" }]);
});

test("an assertion that fails on a branch blocks its publish", async () => {
  const pipeline = await gate.pipeline();
  const publish = await pipeline.load(orders(1));
  expect(publish.state).toBe("pending");
  await send(tidegate.api, failedAssertion(`${publish.branch}.orders`, "r2"));
  expect((await pipeline.settled(publish)).state).toBe("blocked");
});

async function tokenFor(...pipelines) {
  const { token } = await tidegate.api.post("/tokens", { name: `for ${pipelines}`, pipelines });
  return testApi(tidegate.url, { authorization: `Bearer ${token}` });
}

test("the branch of a second schema is its publish's too, for its own token alone", async () => {
  const tables = [{ name: "orders", schema: "marts", key: ["id"] }];
  const pipeline = await gate.pipeline({ tables });
  const publish = await pipeline.open();
  await pipeline.write({ branch: publish.branches.marts }, orders(1));
  await pipeline.act(publish, "submit");
  const event = failedAssertion(`${publish.branches.marts}.orders`, "second");

  const { doubts } = await (await tokenFor("stranger")).post("/lineage", event);
  expect(doubts).toContainEqual(expect.stringMatching(/do not count/));
  await projected(tidegate.api);
  expect((await pipeline.settled(publish)).state).toBe("pending");
  await send(tidegate.api, event);
  expect((await pipeline.settled(publish)).state).toBe("blocked");
  expect(await db().lineageNode.count({ where: { namespace: "db", name: "marts.orders" } })).toBe(1);
});

test("only a token of its own pipeline asserts on a branch, and any token's lineage is kept", async () => {
  const { api } = tidegate;
  const pipeline = await gate.pipeline();
  const publish = await pipeline.load(orders(1));
  const event = failedAssertion(`${publish.branch}.orders`, "r3");
  const stranger = await tokenFor("another");

  expect((await stranger.post("/lineage", event)).doubts).toContainEqual(
    expect.stringMatching(/do not count/),
  );
  const branch = "wap_made_up_000000000000";
  const branches = [{ branch, target: pipeline.target, publish: publish.id }];
  await stranger.post("/lineage/batch", [
    failedAssertion(`${publish.branch}.orders`, "r4"),
    { ...failedAssertion(`${branch}.orders`, "r5"), tidegate: { branches } },
  ]);
  await projected(api);
  await rebuildProjection();
  await projected(api);
  expect(await pipeline.settled(publish)).toMatchObject({ state: "pending", evidence: publish.evidence });
  expect((await api.get("/runs?namespace=dbt&job=tests")).items.map(({ runId }) => runId)).toContain("r3");

  await (await tokenFor(pipeline.name)).post("/lineage", event);
  await projected(api);
  expect((await pipeline.settled(publish)).state).toBe("blocked");
});

const SECRET = "kim@example.com";
const discreet = () => gate.pipeline({ tables: [{ name: "people", key: ["id"], sensitive: ["email"] }] });

test("no page or export shows what an assertion or a profile took from a sensitive column", async () => {
  const { api } = tidegate;
  const { id, branch } = await (await discreet()).open();
  const assertions = [
    { assertion: "regex", column: '"Email"', success: false, actual: SECRET },
    { assertion: "custom", success: false, params: { found: [SECRET] } },
    { assertion: "range", column: "age", success: false, actual: "age 212" },
  ];
  const columnMetrics = { email: { nullCount: 7, min: SECRET }, age: { max: 212 } };
  const inputFacets = { dataQualityAssertions: { assertions }, dataQualityMetrics: { columnMetrics } };
  const { id: eventId } = await api.post("/lineage", {
    ...failedAssertion("", "r6"),
    run: { runId: "r6", facets: { test: { tests: [{ name: "t", status: "fail", actual: SECRET }] } } },
    inputs: [{ namespace: "db", name: `${branch}.people`, inputFacets }],
  });
  await projected(api);

  const run = "namespace=dbt&job=tests&runId=r6";
  const pages = [`/run?${run}`, `/run/events?${run}`, `/lineage/events/${eventId}`];
  const exported = await fetch(`${tidegate.url}/api/v1/lineage/export`, {
    headers: { authorization: `Bearer ${ADMIN_TOKEN}` },
  });
  for (const text of [
    ...(await Promise.all(pages.map(async (path) => JSON.stringify(await api.get(path))))),
    await exported.text(),
  ]) {
    expect(text).not.toContain(SECRET);
    for (const kept of ["age 212", '"max":212', '"nullCount":7']) expect(text).toContain(kept);
  }
  const publish = await api.get(`/publishes/${id}`);
  expect(publish.results).toHaveLength(4);
  expect(JSON.stringify(publish)).not.toContain(SECRET);
});

test("a tool's message is kept only if it is about a column that is not sensitive", async () => {
  const { api } = tidegate;
  const pipeline = await discreet();
  const { id } = await pipeline.open();
  const results = [
    { name: "a", column: "EMAIL" },
    { name: "b", column: 'lower(people."email")' },
    { name: "c" },
    { name: "d", column: "age", status: "error" },
    { name: 'ColumnValues "login" = "email"', column: "login" },
    { name: "f", column: "age", message: `The row with email ${SECRET} is too old` },
    { name: "g", column: "age", message: "212 is too old" },
  ].map((result) => ({ status: "fail", message: `Found ${SECRET}`, ...result }));
  await api.post(`/publishes/${id}/audits`, { results });
  await api.post(`/pipelines/${pipeline.name}/audits`, { results });

  const stored = await db().result.findMany({ where: { audit: { pipelineName: pipeline.name } } });
  expect(stored).toHaveLength(14);
  expect(stored.map(({ message }) => message).filter((message) => !message.includes("withheld"))).toEqual([
    "212 is too old",
    "212 is too old",
  ]);
});

test("an observed dataset shows the worst of its checks' latest results, dbt's file included", async () => {
  const { api } = tidegate;
  const asserted = (runId, day, outcomes) => {
    const assertions = Object.entries(outcomes).map(([name, success]) => ({ assertion: "x", name, success }));
    return {
      ...failedAssertion("", runId),
      eventTime: `2026-02-0${day}T00:00:00Z`,
      inputs: [{ namespace: "db", name: "s.seen", facets: { dataQualityAssertions: { assertions } } }],
    };
  };
  const dataset = () => api.get("/dataset?namespace=db&name=s.seen");
  const state = async (at) =>
    (await api.post("/graph/status", { ids: [(await dataset()).id], at })).items[0].observed?.audit;

  await send(api, asserted("o1", 1, { a: false, b: true }), asserted("o2", 2, { b: true }));
  expect(await state()).toBe("fail");
  await send(api, asserted("o3", 3, { a: true }));
  expect([await state(), await state("2026-02-02T12:00:00Z")]).toEqual(["pass", "fail"]);

  await send(api, asserted("o4", 4, { b: false }));
  await api.put("/pipelines/seen", { name: "seen" });
  const form = new FormData();
  const metadata = { invocation_id: "o4", generated_at: "2026-02-04T00:00:00Z" };
  form.append("results", JSON.stringify({ metadata, results: [{ unique_id: "test.p.b", status: "fail" }] }));
  const nodes = {
    "test.p.b": { name: "b", attached_node: "model.p.seen" },
    "model.p.seen": { name: "seen" },
  };
  form.append("manifest", JSON.stringify({ nodes }));
  await fetch(`${tidegate.url}/api/v1/pipelines/seen/audits`, {
    method: "POST",
    headers: { authorization: `Bearer ${ADMIN_TOKEN}` },
    body: form,
  });
  expect((await api.get("/pipelines/seen/results")).items).toMatchObject([{ table: "seen" }]);
  expect(await state()).toBe("fail");
  expect((await dataset()).audits.map(({ passed, others }) => [passed, others.length])).toEqual([
    [0, 1],
    [1, 0],
    [1, 0],
    [1, 1],
  ]);
});

test("observed results are paged by their arrival, within a report and across reports", async () => {
  const { api } = tidegate;
  await api.put("/pipelines/paged", { name: "paged" });
  for (const names of ["abc", "de"]) {
    const results = [...names].map((name) => ({ name, status: "ad".includes(name) ? "fail" : "pass" }));
    await api.post("/pipelines/paged/audits", { format: "tidegate", results });
  }
  const read = async (query) => {
    const { items, next } = await api.get(`/pipelines/paged/results?${query}`);
    return items.map(({ name }) => name).join("") + (next ? ` ${await read(`limit=2&cursor=${next}`)}` : "");
  };
  expect(await read("limit=1")).toBe("e dc ba");
  expect(await read("passed=false")).toBe("da");
});
