import { expect, test } from "vitest";
import { db } from "@/lib/platform/db/client";
import { testApi } from "@/lib/testing/api";
import { finishedDiff } from "@/lib/testing/diffs";
import { orders, withWarehouse } from "@/lib/testing/gate";
import { withTidegate } from "@/lib/testing/tidegate";

const tidegate = withTidegate();
const gate = withWarehouse(tidegate);

async function replayOf(pipeline, changes, api = tidegate.api) {
  const { definition } = await tidegate.api.get(`/pipelines/${pipeline.name}`);
  return api.post(`/pipelines/${pipeline.name}/replay`, { ...definition, ...changes });
}

test("a replay judges kept versions, then profiles, and says what it could not judge", async () => {
  const table = { name: "orders", key: ["id"], sensitive: ["secret"] };
  const load = (...ids) => `${orders(...ids)}, 'hush' AS secret`;
  const pipeline = await gate.pipeline({ approval: "auto", tables: [table] });
  const [unprofiled, profiled] = [await pipeline.publish(load(1)), await pipeline.publish(load(50))];
  await finishedDiff(tidegate.api, profiled);
  await pipeline.publish(load(2));
  await pipeline.rollBack(await pipeline.publish(load(3, 60)));
  await pipeline.load(load(4, 4));
  await db().publish.updateMany({
    where: { id: { in: [unprofiled.id, profiled.id] } },
    data: { releasedAt: new Date() },
  });
  const checking = (...checks) => ({ tables: [{ ...table, checks }] });

  const ranged = await replayOf(pipeline, checking({ type: "range", column: "id", max: 9 }));
  expect(ranged.publishes.map(({ effect }) => effect)).toEqual([
    "none",
    "blocked",
    "none",
    "blocked",
    "unknown",
  ]);
  expect(ranged.summary).toBe(
    "This would have blocked 2 of the last 5 publishes, one of which was rolled back. 1 could not be judged.",
  );
  expect((await replayOf(pipeline, { tables: [{ name: "orders" }] })).summary).toContain(
    "let through 1 of the last 5",
  );
  expect((await replayOf(pipeline, { approval: "manual" })).summary).toContain("held 4 of the last 5");
  expect((await replayOf(pipeline, { requiredChecks: ["signed"] })).summary).toContain(
    "blocked 5 of the last 5",
  );
  expect(await replayOf(pipeline, { owner: "finance" })).toMatchObject({ changed: false });
  const leaky = await replayOf(pipeline, checking({ type: "expression", sql: "secret::int > 0" }));
  expect(JSON.stringify(leaky)).toMatch(/^(?!.*hush).*invalid input syntax/);
  const { token } = await tidegate.api.post("/tokens", { name: "replayer", pipelines: [pipeline.name] });
  await expect(
    replayOf(pipeline, { approval: "manual" }, testApi(tidegate.url, { authorization: `Bearer ${token}` })),
  ).rejects.toThrow("admin role");
});

test("a replay meets a delta's table as it was then", async () => {
  const table = { name: "orders", key: ["id"], load: "upsert" };
  const pipeline = await gate.pipeline({ approval: "auto", tables: [table] });
  for (const ids of [[1], [1, 2], [3]]) await pipeline.publish(orders(...ids));
  const { publishes } = await replayOf(pipeline, {
    tables: [{ ...table, checks: [{ type: "row_count", max: 2 }] }],
  });
  expect(publishes.map(({ effect }) => effect)).toEqual(["blocked", "none", "none"]);
});
