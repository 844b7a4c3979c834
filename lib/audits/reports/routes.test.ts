import { expect, test } from "vitest";
import { testApi } from "@/lib/testing/api";
import { withTidegate } from "@/lib/testing/tidegate";

const tidegate = withTidegate();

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
