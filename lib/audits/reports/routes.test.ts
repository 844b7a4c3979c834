import { expect, test } from "vitest";
import { testApi } from "@/lib/testing/api";
import { orders, withWarehouse } from "@/lib/testing/gate";
import { send } from "@/lib/testing/lineage";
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
