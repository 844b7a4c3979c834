import { describe, expect, test } from "vitest";
import { db } from "@/lib/platform/db/client";
import { newId } from "@/lib/platform/ids";
import { ADMIN_TOKEN } from "@/lib/testing/api";
import { orders, withWarehouse } from "@/lib/testing/gate";
import { projected, send } from "@/lib/testing/lineage";
import { withTidegate } from "@/lib/testing/tidegate";

const tidegate = withTidegate();
const gate = withWarehouse(tidegate);
const at = (hour) => new Date(Date.UTC(2026, 2, 1, hour)).toISOString();
const inHours = (hours) => new Date(Date.now() + hours * 3_600_000).toISOString();

const ORDERS = "model.shop.orders";
const UNIQUE = "test.shop.unique_orders_id.0123456789";
const NOT_NULL = "test.shop.not_null_people_id.0123456789";
const UNIT = "unit_test.shop.orders.adds_up";
const [SANE_ORDERS, SANE_PEOPLE] = ["test.shop.sane.aaaaaaaaaa", "test.shop.sane.bbbbbbbbbb"];
const on = (model, name) => ({ name, attached_node: `model.shop.${model}` });
const MANIFEST = {
  nodes: {
    [ORDERS]: { name: "orders", alias: "fct_orders" },
    "model.shop.people": { name: "people" },
    [UNIQUE]: on("orders", "unique_orders_id"),
    [NOT_NULL]: on("people", "not_null_people_id"),
    [SANE_ORDERS]: on("orders", "sane"),
    [SANE_PEOPLE]: on("people", "sane"),
  },
  unit_tests: { [UNIT]: { name: "adds_up", depends_on: { nodes: [ORDERS] } } },
};

const dbtRun = (hour, statuses, which = "build") => ({
  metadata: { invocation_id: `run-${hour}`, generated_at: at(hour) },
  args: { which },
  results: Object.entries(statuses).map(([unique_id, status]) => ({ unique_id, status })),
});

async function upload(path, ...files) {
  const body = new FormData();
  for (const file of files) if (file) body.append("file", new Blob([JSON.stringify(file)]));
  const headers = { authorization: `Bearer ${ADMIN_TOKEN}` };
  const response = await fetch(`${tidegate.url}/api/v1${path}/audits`, { method: "POST", headers, body });
  return { status: response.status, ...(await response.json()) };
}

async function observed() {
  const { api } = tidegate;
  const name = newId();
  await api.put(`/pipelines/${name}`, { name });
  return {
    name,
    report: (...files) => upload(`/pipelines/${name}`, ...files),
    incidents: async () => (await api.get(`/incidents?pipeline=${name}`)).items,
    figures: () => api.get(`/reliability?pipeline=${name}`),
  };
}

const ORDERS_OF_SENDING = [
  ["without its manifest, then with it", undefined, MANIFEST],
  ["with its manifest, then without", MANIFEST, undefined],
];

describe.each(ORDERS_OF_SENDING)("dbt %s", (_, first, second) => {
  test("one run counts once, and its failures are on their tables", async () => {
    const { name, report, incidents, figures } = await observed();
    const run = dbtRun(1, { [UNIQUE]: "fail", [NOT_NULL]: "fail", [UNIT]: "pass" });
    const receipt = await report(run, first);
    const [{ id }] = await incidents();
    await tidegate.api.post(`/incidents/${id}/notes`, { text: "Looking." });

    expect(await report(run, second)).toEqual(receipt);
    expect(await figures()).toMatchObject({ checkPassRate: { passed: 1, total: 3 }, openIncidents: 2 });
    expect((await incidents()).map(({ dataset }) => dataset).sort()).toEqual(["fct_orders", "people"]);
    const { items } = await tidegate.api.get(`/pipelines/${name}/results`);
    expect(items.map(({ table }) => table).sort()).toEqual(["fct_orders", "fct_orders", "people"]);
    const kept = await tidegate.api.get(`/incidents/${id}`);
    expect(kept).toMatchObject({ state: "open" });
    expect(kept.timeline).toContainEqual(expect.objectContaining({ text: "Looking." }));
  });

  describe.each([
    ["this release", async () => {}],
    ["0.1.0, which kept no dbt ids", () => db().$executeRaw`UPDATE observations SET node = NULL`],
  ])("an incident opened by %s", (_, age) => {
    test.each([
      [UNIQUE, "fail", "pass"],
      [UNIT, "fail", "pass"],
      [ORDERS, "error", "success"],
    ])("takes in the next failure of %s, and ends at its pass", async (node, bad, good) => {
      const { report, incidents } = await observed();
      await report(dbtRun(1, { [node]: bad, [NOT_NULL]: "pass" }), first);
      const [{ id }] = await incidents();
      await age();
      await report(dbtRun(2, { [node]: bad, [NOT_NULL]: "pass" }), second);
      expect(await incidents()).toMatchObject([{ id, state: "open", dataset: "fct_orders" }]);
      await report(dbtRun(3, { [node]: good, [NOT_NULL]: "pass" }), second);
      expect(await incidents()).toMatchObject([{ id, openedAt: at(1), endedAt: at(3) }]);
    });
  });

  test("the pass of a test does not end the incident of its namesake", async () => {
    const { report, incidents } = await observed();
    await report(dbtRun(1, { [SANE_ORDERS]: "fail", [SANE_PEOPLE]: "pass" }), first);
    await report(dbtRun(2, { [SANE_PEOPLE]: "pass" }), second);
    expect(await incidents()).toMatchObject([{ state: "open" }]);
    await report(dbtRun(3, { [SANE_ORDERS]: "pass", [SANE_PEOPLE]: "pass" }), second);
    expect(await incidents()).toMatchObject([{ endedAt: at(3) }]);
  });

  test("a publish holds one run's results once", async () => {
    const pipeline = await gate.pipeline();
    const publish = await pipeline.load(orders(1));
    for (const manifest of [first, second])
      await upload(`/publishes/${publish.id}`, dbtRun(1, { [UNIQUE]: "fail" }), manifest);
    const { state, results } = await pipeline.settled(publish);
    expect(state).toBe("blocked");
    expect(results.filter(({ source }) => source === "reported")).toMatchObject([{ table: "fct_orders" }]);
  });
});

test("a manifest takes from an incident only the tests that ran", async () => {
  const { report, incidents } = await observed();
  await report(dbtRun(1, { [UNIQUE]: "fail", [NOT_NULL]: "fail" }));
  const [{ id }] = await incidents();
  await report(dbtRun(2, { [UNIQUE]: "pass" }), MANIFEST);
  expect(await incidents()).toMatchObject([
    { dataset: "fct_orders", openedAt: at(1), endedAt: at(2) },
    { id, state: "open", checks: ["not_null_people_id"] },
  ]);
});

test("two incidents that 0.1.0 opened for one failure become one, and both links lead to it", async () => {
  const { report, incidents } = await observed();
  const failure = { name: "unique_orders_id", status: "fail", at: at(1) };
  await report({ results: [failure, { ...failure, table: "fct_orders" }] });
  const duplicates = await incidents();
  expect(duplicates).toHaveLength(2);
  await report(dbtRun(2, { [UNIQUE]: "pass" }), MANIFEST);
  const [incident, ...others] = await incidents();
  expect(others).toEqual([]);
  for (const { id } of duplicates)
    expect(await tidegate.api.get(`/incidents/${id}`)).toMatchObject({ id: incident.id, endedAt: at(2) });
});

describe("what fails without being a check", () => {
  test("a model that failed to build is an incident until dbt has built it", async () => {
    const { report, incidents, figures } = await observed();
    await report(dbtRun(1, { [ORDERS]: "error", [UNIQUE]: "skipped", [NOT_NULL]: "pass" }), MANIFEST);
    expect(await figures()).toMatchObject({ checkPassRate: { passed: 1, total: 1 }, openIncidents: 1 });

    await report(dbtRun(2, { [UNIQUE]: "pass" }, "test"), MANIFEST);
    expect(await report(dbtRun(3, { [ORDERS]: "success" }, "compile"))).toMatchObject({ status: 400 });
    expect(await incidents()).toMatchObject([{ state: "open", checks: ["model orders"] }]);

    await report(dbtRun(4, { [ORDERS]: "success" }, "run"), MANIFEST);
    expect(await incidents()).toMatchObject([{ dataset: "fct_orders", endedAt: at(4) }]);
    expect(await report(dbtRun(5, { [ORDERS]: "success" }, "run"))).toMatchObject({ status: 400 });
  });

  const flow = (hour, status) => ({
    event_type: "flow_progress",
    timestamp: at(hour),
    origin: { update_id: `update-${hour}`, flow_name: "orders" },
    details: { flow_progress: { status } },
  });
  const validation = (hour, success) => ({
    success,
    meta: { run_id: { run_time: at(hour) } },
    results: [{ success: true, expectation_config: { type: "expect_rows" } }],
  });
  test.each([
    ["a Databricks flow", flow(1, "FAILED"), flow(2, "COMPLETED")],
    ["a Great Expectations validation", validation(1, false), validation(2, true)],
  ])("so is %s that failed", async (_, bad, good) => {
    const { report, incidents } = await observed();
    await report(bad);
    await report(good);
    expect(await incidents()).toMatchObject([{ openedAt: at(1), endedAt: at(2) }]);
  });
});

test("a test whose pass dbt reused does not block, and one that did nothing does", async () => {
  const pipeline = await gate.pipeline();
  const publish = await pipeline.load(orders(1));
  await upload(`/publishes/${publish.id}`, dbtRun(1, { [ORDERS]: "reused", [UNIQUE]: "reused" }));
  expect((await pipeline.settled(publish)).state).toBe("pending");
  await upload(`/publishes/${publish.id}`, dbtRun(2, { [NOT_NULL]: "no-op" }));
  expect((await pipeline.settled(publish)).state).toBe("blocked");
});

async function asFiles() {
  const { report, incidents } = await observed();
  return { incidents, tell: (status, at) => report({ results: [{ name: "has_id", status, at }] }) };
}

async function asEvents() {
  const name = newId();
  const event = (status, eventTime) => {
    const assertions = [{ assertion: "has_id", success: status === "pass" }];
    const inputs = [{ namespace: "db", name, facets: { dataQualityAssertions: { assertions } } }];
    return { eventTime, job: { namespace: "etl", name: "tests" }, run: { runId: newId() }, inputs };
  };
  return {
    event,
    tell: (status, at) => send(tidegate.api, event(status, at)),
    incidents: async () =>
      (await tidegate.api.get("/incidents")).items.filter(({ dataset }) => dataset === name),
  };
}

describe.each([
  ["a file", asFiles],
  ["an event", asEvents],
])("%s dated in the future", (_, source) => {
  test("does not keep its incident open past a later pass", async () => {
    const { tell, incidents } = await source();
    await tell("fail", inHours(5));
    await tell("pass", inHours(0));
    expect(await incidents()).toMatchObject([{ state: "ended" }]);
  });

  test("does not hide a later failure", async () => {
    const { tell, incidents } = await source();
    await tell("pass", inHours(5));
    await tell("fail", inHours(0));
    expect(await incidents()).toMatchObject([{ state: "open" }]);
  });
});

test("events from the future that arrive together keep their order", async () => {
  const { event, incidents } = await asEvents();
  await tidegate.api.post("/lineage/batch", [event("pass", inHours(6)), event("fail", inHours(5))]);
  await projected(tidegate.api);
  const [{ endedAt }] = await incidents();
  expect(Date.parse(endedAt)).toBeLessThanOrEqual(Date.now());
});

test("a failure from the future that is sent again counts once", async () => {
  const { tell, incidents } = await asFiles();
  const ahead = inHours(5);
  await tell("fail", ahead);
  await tell("pass", inHours(0));
  await tell("fail", ahead);
  expect(await incidents()).toMatchObject([{ state: "ended" }]);
});

test("a pipeline's failing checks are those that have not passed since", async () => {
  const { name, report } = await observed();
  const open = async () => (await tidegate.api.get(`/reliability/open?pipeline=${name}`)).items;
  await report(dbtRun(1, { [UNIQUE]: "fail", [UNIT]: "fail", [NOT_NULL]: "fail" }), MANIFEST);
  await report(dbtRun(2, { [UNIQUE]: "fail", [UNIT]: "pass" }), MANIFEST);
  expect(await open()).toEqual([{ pipeline: name, openIncidents: 2, failingChecks: 2 }]);
  await report(dbtRun(3, { [UNIQUE]: "pass", [NOT_NULL]: "pass" }), MANIFEST);
  expect(await open()).toEqual([]);
});
