import { randomUUID } from "node:crypto";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { rebuildProjection } from "@/lib/lineage/projection/maintenance";
import { withProjectionLock } from "@/lib/lineage/projection/project";
import { takeEvents } from "@/lib/lineage/projection/queue";
import type { PublishView } from "@/lib/model/publishes/publish";
import { db, transaction } from "@/lib/platform/db/client";
import { listen } from "@/lib/platform/events";
import { LISTENERS } from "@/lib/server/listeners";
import { builtPipelines } from "@/lib/testing/built";
import { orders, type TestPipeline, withWarehouse } from "@/lib/testing/gate";
import { projected, runEvent } from "@/lib/testing/lineage";
import { withTidegate } from "@/lib/testing/tidegate";
import { withPublish } from "../record/records";
import { recordAssertions } from "../reports/assertions";

const tidegate = withTidegate();
const gate = withWarehouse(tidegate);
const { auto, build, ran, tableIn } = builtPipelines(tidegate, gate);

const post = (event: object) => tidegate.api.post("/lineage", event);
const show = ({ id }: PublishView) => tidegate.api.get<PublishView>(`/publishes/${id}`);
const unrelated = (count: number) =>
  tidegate.api.post(
    "/lineage/batch",
    Array.from({ length: count }, (_, at) => runEvent(`other_${at % 20}`, ["from"], ["to"])),
  );
const failureOn = (schema: string) => {
  const assertions = [{ assertion: "fresh", success: false }];
  return ran("tests", [{ ...tableIn(schema), inputFacets: { dataQualityAssertions: { assertions } } }], []);
};

async function written(pipeline: TestPipeline, id: number, opening = {}): Promise<PublishView> {
  const body = { key: randomUUID(), ...opening };
  const publish = await tidegate.api.post<PublishView>(`/pipelines/${pipeline.name}/publishes`, body);
  await pipeline.write(publish, orders(id));
  return publish;
}

/** Makes a call, and returns once the gate has either decided or begun to wait for lineage. */
async function begin(publish: PublishView, action: string, body?: object): Promise<void> {
  await tidegate.api.post(`/publishes/${publish.id}/${action}`, body);
  await vi.waitUntil(async () => {
    const { state, progress } = await show(publish);
    return !["auditing", "publishing"].includes(state) || progress?.includes("lineage");
  }, 30_000);
}

/** Lets the gate's patience run out, by moving the start of its wait into the past. */
async function outwait(pipeline: TestPipeline, publish: PublishView): Promise<PublishView> {
  await db().$executeRaw`UPDATE lineage_pending SET awaited_at = awaited_at - interval '1 hour'`;
  return pipeline.settled(publish);
}

/** A pipeline with an open incident. */
async function broken(name: string): Promise<void> {
  const source = await auto(name);
  await source.publish(orders(1));
  await source.load(orders(null));
  await projected(tidegate.api);
}

describe("a failed assertion that was acknowledged and is not projected yet", () => {
  test.each([
    ["auto", false, "blocked"],
    ["manual", false, "blocked"],
    ["auto", true, "would_block"],
  ] as const)("counts under %s, with dryRun %s", async (approval, dryRun, verdict) => {
    const pipeline = await gate.pipeline({ approval });
    await pipeline.publish(orders(1));
    const publish = await written(pipeline, 666, { dryRun });
    await withProjectionLock(async () => {
      await unrelated(200);
      await post(failureOn(publish.branch));
      await begin(publish, "submit");
    });
    expect((await pipeline.settled(publish)).state).toBe(verdict);
    expect(await pipeline.ids()).toEqual([1]);
  });

  test("stops a publish that was approved meanwhile", async () => {
    const pipeline = await gate.pipeline();
    await pipeline.publish(orders(1));
    const publish = await pipeline.load(orders(666));
    await withProjectionLock(async () => {
      await post(failureOn(publish.branch));
      await begin(publish, "approve", { evidence: publish.evidence });
    });
    expect((await pipeline.settled(publish)).state).toBe("blocked");
    expect(await pipeline.ids()).toEqual([1]);
  });

  test("holds a publish that read the table, even once it was approved", async () => {
    const reader = await auto("careful", { approval: "manual" });
    await gate.warehouse.writer.sql("CREATE SCHEMA raw; CREATE TABLE raw.orders AS SELECT 666 AS id");
    await reader.publish(orders(1));
    const publish = await build(reader, "raw", ["raw"]);
    await withProjectionLock(async () => {
      await post(failureOn("raw"));
      await begin(publish, "approve", { evidence: publish.evidence });
    });
    const back = await reader.settled(publish);
    expect([back.state, await reader.ids()]).toEqual(["pending", [1]]);
    expect((await reader.approve(back)).state).toBe("published");
  });
});

describe("a failed assertion that is projected", () => {
  const recorded = () => expect.poll(() => db().lineagePending.count()).toBe(0);

  test("is recorded while its target is locked, and blocks once it is free", async () => {
    const pipeline = await gate.pipeline();
    const publish = await pipeline.load(orders(666));
    await withPublish(publish.id, async () => {
      await post(failureOn(publish.branch));
      await recorded();
    });
    await projected(tidegate.api);
    expect((await show(publish)).state).toBe("blocked");
  });

  test.each(["before", "after"])("stops an approval from %s it, though its job never runs", async (when) => {
    const dropJob = (tx) => tx.$executeRaw`
      SELECT graphile_worker.remove_job(key) FROM graphile_worker.jobs WHERE task_identifier = 'assertions'`;
    listen({ ...LISTENERS, "assertions.projected": [recordAssertions, dropJob] });
    onTestFinished(() => listen(LISTENERS));
    const pipeline = await gate.pipeline();
    await pipeline.publish(orders(1));
    const publish = await pipeline.load(orders(666));
    await withProjectionLock(async () => {
      await post(failureOn(publish.branch));
      if (when === "before") await begin(publish, "approve", { evidence: publish.evidence });
    });
    await recorded();
    if (when === "after") {
      expect((await show(publish)).state).toBe("pending");
      await expect(pipeline.approve(publish)).rejects.toThrow(/it is blocked/);
    }
    expect([(await pipeline.settled(publish)).state, await pipeline.ids()]).toEqual(["blocked", [1]]);
  });

  test("is kept, but blocks nothing, if the publish went live while it was being recorded", async () => {
    const pipeline = await gate.pipeline();
    const publish = await pipeline.load(orders(1));
    const assertions = [{ assertion: "fresh", success: false }];
    const dataset = { ...tableIn(publish.branch), id: randomUUID() };
    const [at, runId] = [new Date(), randomUUID()];
    await transaction(async (tx) => {
      await recordAssertions(tx, [
        { publishId: publish.id, runId, dataset, assertions, at, receivedAt: at, reporters: [] },
      ]);
      expect((await pipeline.approve(publish)).state).toBe("published");
    });
    await projected(tidegate.api);
    expect((await show(publish)).results).toContainEqual(
      expect.objectContaining({ name: "fresh", status: "fail", blocks: false }),
    );
  });
});

describe("while lineage is behind", () => {
  test("a publish that no waiting event concerns goes live, and one that they do concern is held", async () => {
    await broken("spring");
    const [free, reader] = await Promise.all([auto("free"), auto("novel")]);
    await reader.publish(orders(1));
    const [publish, dryRun] = [await written(reader, 2), await written(reader, 3, { dryRun: true })];
    await withProjectionLock(async () => {
      await unrelated(200);
      await post(ran("build_novel", ["spring"], [publish.branch, dryRun.branch]));
      await Promise.all([begin(publish, "submit"), begin(dryRun, "submit")]);
      expect((await free.load(orders(1))).state).toBe("published");

      const held = await outwait(reader, publish);
      expect(held).toMatchObject({ state: "pending", hold: expect.stringMatching(/Lineage was behind/) });
      expect(await reader.ids()).toEqual([1]);
      expect((await outwait(reader, dryRun)).verdict).toMatch(/would be blocked. Lineage was behind/);

      await reader.approve(held);
      expect(await reader.ids()).toEqual([2]);
    });
  });

  test("the events that a publish waits for go first, then those that name a branch", async () => {
    const pipeline = await auto("hurried");
    const [awaited, other] = [await written(pipeline, 1), await written(pipeline, 2)];
    await projected(tidegate.api);
    await withProjectionLock(async (tx) => {
      const nextJobs = async () =>
        (await takeEvents(tx, undefined, async () => undefined))
          .map(({ event }) => event.job?.name)
          .filter((name) => name !== pipeline.name);
      await unrelated(1);
      await post(ran("other_branch", [], [other.branch]));
      await post(ran("awaited", [], [awaited.branch]));
      await begin(awaited, "submit");
      expect([await nextJobs(), await nextJobs()]).toEqual([["awaited"], ["other_branch", "other_0"]]);
    });
    await pipeline.settled(awaited);
  });

  const run = (runId: string, parent?: { job: string; runId: string }) => ({
    runId,
    facets: parent && { parent: { job: { namespace: "jobs", name: parent.job }, run: parent } },
  });
  test.each(["START", "parent", "child"])("the inputs that a run's %s names count", async (kind) => {
    await broken(`fed_${kind.toLowerCase()}`);
    const reader = await auto(`split_${kind.toLowerCase()}`);
    await reader.publish(orders(1));
    const publish = await written(reader, 2);
    const writer = { job: `write_${kind}`, runId: randomUUID() };
    const other = kind === "START" ? writer : { job: `read_${kind}`, runId: randomUUID() };
    await post(
      ran(writer.job, [], [publish.branch], {
        run: run(writer.runId, kind === "parent" ? other : undefined),
      }),
    );
    await projected(tidegate.api);
    await withProjectionLock(async () => {
      const start = { eventType: "START", run: run(other.runId, kind === "child" ? writer : undefined) };
      await post(ran(other.job, [`fed_${kind.toLowerCase()}`], [], start));
      await begin(publish, "submit");
    });
    expect((await reader.settled(publish)).hold).toMatch(/has an open incident/);
    expect(await reader.ids()).toEqual([1]);
  });

  test("a rebuild of the projection hides no input, and holds no other publish", async () => {
    await broken("well");
    const [reader, drawn, free] = await Promise.all([auto("rebuilt"), auto("drawn"), auto("apart")]);
    for (const pipeline of [reader, drawn, free]) await pipeline.publish(orders(1));
    await post(ran("declared", ["well"], ["rebuilt"]));
    await projected(tidegate.api);
    const { namespace: datasetNamespace, name: dataset } = tableIn("well");
    const edge = { jobNamespace: "tidegate", job: "drawn", role: "input", datasetNamespace, dataset };
    await tidegate.api.post("/graph/edges", edge);
    const publish = await written(reader, 2);

    await rebuildProjection();
    await withProjectionLock(async () => {
      await begin(publish, "submit");
      expect((await free.load(orders(2))).state).toBe("published");
      await begin(await written(drawn, 2), "submit");
    });
    expect((await reader.settled(publish)).hold).toMatch(/has an open incident/);
    const { items } = await tidegate.api.get<{ items: PublishView[] }>("/pipelines/drawn/publishes");
    await drawn.settled(items[0] as PublishView);
    expect([await reader.ids(), await drawn.ids()]).toEqual([[1], [1]]);
  });
});

test("an event about the branch that the projection set aside holds the publish", async () => {
  const pipeline = await auto("unreadable");
  const publish = await written(pipeline, 1);
  const { id } = await tidegate.api.post<{ id: string }>("/lineage", ran("odd", [], [publish.branch]));
  await projected(tidegate.api);
  await db().lineageEvent.update({ where: { id }, data: { fault: "It is damaged." } });
  const held = await pipeline.act(publish, "submit");
  expect(held).toMatchObject({ state: "pending", hold: expect.stringMatching(/set aside/) });
});
