import { randomUUID } from "node:crypto";
import { describe, expect, test } from "vitest";
import { rebuildProjection } from "@/lib/lineage/projection/maintenance";
import type { PublishView } from "@/lib/model/publishes/publish";
import { builtPipelines } from "@/lib/testing/built";
import { orders, withWarehouse } from "@/lib/testing/gate";
import { projected, send } from "@/lib/testing/lineage";
import { withTidegate } from "@/lib/testing/tidegate";

const tidegate = withTidegate();
const gate = withWarehouse(tidegate);
const { ran, tableIn } = builtPipelines(tidegate, gate);

const FAILED = { name: "no_orphans", status: "fail" };
const testing = (tests: object[], runId = randomUUID(), facets = {}) => ({
  run: { runId, facets: { test: { tests }, ...facets } },
});
const asserting = (schema: string, ...assertions: object[]) => ({
  ...tableIn(schema),
  inputFacets: { dataQualityAssertions: { assertions } },
});
const reported = ({ results }: PublishView) =>
  results.filter(({ source }) => source !== "verified").map(({ name, status }) => `${name} ${status}`);

/** Submits 666 over a live 1, after these events. */
async function submitAfter(eventsOn: (branch: string) => object[]) {
  const pipeline = await gate.pipeline({ approval: "auto" });
  await pipeline.publish(orders(1));
  const publish = await pipeline.open();
  await pipeline.write(publish, orders(666));
  await send(tidegate.api, ...eventsOn(publish.branch));
  const decided = await pipeline.act(publish, "submit");
  return { pipeline, decided, results: reported(decided), live: await pipeline.ids() };
}

describe("OpenLineage's test facet", () => {
  test.each([
    [{ status: "fail" }, "fail", 1],
    [{ status: "FAIL", severity: "error" }, "fail", 1],
    [{ status: "skip" }, "skipped", 1],
    [{ status: "exploded" }, "error", 1],
    [{ status: "fail", severity: "warn" }, "warn", 666],
    [{ status: "pass" }, "pass", 666],
  ])("takes %j as %s", async (outcome, status, id) => {
    const { results, live } = await submitAfter((branch) => [
      ran("test", ["raw", branch, tableIn(branch, "lines")], [], testing([{ ...FAILED, ...outcome }])),
    ]);
    expect([results, live]).toEqual([[`no_orphans ${status}`], [id]]);
  });

  test("counts once a test that is an assertion of the same event too, but a pass hides no failure", async () => {
    const { results } = await submitAfter((branch) => {
      const input = asserting(
        branch,
        { assertion: "sql", name: "no_orphans", success: false },
        { assertion: "not_null", column: "id", success: true },
        { assertion: "fresh", success: true },
      );
      const tests = [
        FAILED,
        { name: "id_is_set", type: "not_null", status: "pass" },
        { name: "fresh", status: "fail" },
      ];
      return [ran("test", [input], [], testing(tests))];
    });
    expect(results).toEqual(["no_orphans fail", "not_null_id pass", "fresh pass", "fresh (2) fail"]);
  });

  test.each(["before", "after"])("counts once dbt's singular test, sent %s its assertion", async (order) => {
    const { results, pipeline, decided } = await submitAfter((branch) => {
      const events = [
        ran("singular", [branch], [], testing([{ name: "test.shop.no_orphans", status: "fail" }])),
        ran("model", [asserting(branch, { assertion: "no_orphans", success: false })], []),
      ];
      return order === "before" ? events : events.toReversed();
    });
    expect(results).toEqual(["no_orphans fail"]);
    await rebuildProjection();
    await projected(tidegate.api);
    expect(reported(await pipeline.settled(decided))).toEqual(results);
  });

  test.each(["run", "parent"])("takes the table from the %s, if its event names none", async (from) => {
    const runId = randomUUID();
    const parent = { job: { namespace: "jobs", name: "load" }, run: { runId } };
    const { results, live } = await submitAfter((branch) => [
      ran("load", [], [branch], { eventType: "START", run: { runId } }),
      from === "run"
        ? ran("load", [], [], testing([FAILED], runId))
        : ran("check", [], [], testing([FAILED], undefined, { parent })),
    ]);
    expect([results, live]).toEqual([["no_orphans fail"], [1]]);
  });

  test("opens an incident outside a branch, and says so if it is about no dataset", async () => {
    await send(tidegate.api, ran("check", ["landing"], [], testing([FAILED])));
    const { items } = await tidegate.api.get<{ items: { dataset: string }[] }>("/incidents");
    expect(items.map(({ dataset }) => dataset)).toContain(tableIn("landing").name);
    expect(await tidegate.api.post("/lineage", ran("lost", [], [], testing([FAILED])))).toMatchObject({
      doubts: [expect.stringMatching(/tests count nowhere/)],
    });
  });

  test("is read from a file of events too", async () => {
    const pipeline = await gate.pipeline({ approval: "auto" });
    const publish = await pipeline.open();
    await pipeline.write(publish, orders(666));
    await tidegate.api.post(`/publishes/${publish.id}/audits`, [
      ran("singular", ["any"], [], testing([{ name: "test.shop.no_orphans", status: "fail" }])),
      ran("model", [asserting("any", { assertion: "no_orphans", success: false })], []),
      ran("bare", [], [], testing([{ name: "balanced", status: "fail" }])),
    ]);
    expect(reported(await pipeline.act(publish, "submit"))).toEqual(["no_orphans fail", "balanced fail"]);
  });
});
