import { describe, expect, onTestFinished, test } from "vitest";
import type { Page } from "@/lib/model/common/paging";
import type { PublishView } from "@/lib/model/publishes/publish";
import type { IncidentView } from "@/lib/model/reliability/metrics";
import type { BypassView, HygieneView, PastRetention, UnownedBranch } from "@/lib/model/upkeep/hygiene";
import { db } from "@/lib/platform/db/client";
import { orders, type TestPipeline, withWarehouse } from "@/lib/testing/gate";
import { startReceiver } from "@/lib/testing/receiver";
import { withTidegate } from "@/lib/testing/tidegate";
import { countHygiene } from "./list";
import { surveyStore } from "./survey";
import { sweepTarget } from "./sweep";

const tidegate = withTidegate();
const gate = withWarehouse(tidegate);

/** More than a few for a long run: TIDEGATE_TEST_STREAM=1000. */
const STREAM = Number(process.env.TIDEGATE_TEST_STREAM ?? 5);
const { signal } = new AbortController();

const items = async <Item>(path: string) => (await tidegate.api.get<Page<Item>>(path)).items;
const show = ({ id }: PublishView) => tidegate.api.get<PublishView>(`/publishes/${id}`);
const survey = (storeName = "warehouse") => surveyStore({ storeName }, signal);
const admin = (sql: string) => gate.warehouse.admin.sql(sql);

/** Sweeps, and waits until each removal has been tried. */
async function sweep({ name, target }: TestPipeline): Promise<void> {
  await sweepTarget({ storeName: "warehouse", target }, signal);
  const untried = { pipelineName: name, releasedAt: { not: null }, removalTriedAt: null };
  await expect.poll(() => db().publish.count({ where: untried })).toBe(0);
}

/** Those of these publishes that have any schema in the warehouse. */
async function inWarehouse(publishes: PublishView[]): Promise<PublishView[]> {
  const schemas = JSON.stringify(await admin("SELECT nspname FROM pg_namespace"));
  return publishes.filter(({ id }) => schemas.includes(id));
}

const age = (publish: PublishView, hours: number) =>
  db().publish.update({
    where: { id: publish.id },
    data: { stateAt: new Date(Date.now() - hours * 3_600_000) },
  });

describe("retention", () => {
  const least = { approval: "auto", retention: { versions: 1, rollbacks: 1 } } as const;

  test("an idle branch expires, and a blocked one only after its own limit", async () => {
    const pipeline = await gate.pipeline();
    const [busy, idle, blocked] = [
      await pipeline.open(),
      await pipeline.open(),
      await pipeline.load(orders(null)),
    ];
    await Promise.all([age(idle, 25), age(blocked, 25)]);
    await sweep(pipeline);
    expect(await inWarehouse([busy, idle, blocked])).toEqual([busy, blocked]);
    expect(await show(idle)).toMatchObject({ state: "abandoned", reason: expect.stringContaining("24h") });

    await age(blocked, 169);
    await sweep(pipeline);
    expect(await inWarehouse([busy, blocked])).toEqual([busy]);
    expect(await show(blocked)).toMatchObject({ state: "abandoned", tables: [{ sealedName: null }] });
  });

  test("old versions go, the rollback target stays, and a rollback past it is refused", async () => {
    const pipeline = await gate.pipeline(least);
    const first = await pipeline.publish(orders(1), "first");
    const [second, third] = [await pipeline.publish(orders(2)), await pipeline.publish(orders(3))];
    await admin(`CREATE VIEW public.peek AS TABLE ${first.version}.orders`);
    await sweep(pipeline);
    expect(await items<PastRetention>("/hygiene/past-retention")).toMatchObject([
      { publishId: first.id, fault: expect.stringContaining("depends on it") },
    ]);
    expect(await admin("TABLE public.peek")).toEqual([{ id: 1 }]);

    await admin("DROP VIEW public.peek");
    await tidegate.api.post("/hygiene/check");
    await expect.poll(async () => (await countHygiene()).pastRetention).toBe(0);
    expect(await inWarehouse([first, second, third])).toEqual([second, third]);
    expect(await show(first)).toMatchObject({
      releasedAt: expect.any(String),
      rollbackObstacle: expect.stringContaining("was released"),
    });

    await pipeline.rollBack(third);
    const refused = await tidegate.api.call("POST", `/publishes/${second.id}/rollback`, { reason: "bad" });
    expect([refused.status, refused.body.error.message]).toEqual([
      409,
      expect.stringMatching(/`first`.*released/),
    ]);
    expect(await pipeline.ids()).toEqual([2]);
  });

  test(
    "a stream of deltas leaves no schemas behind, once no older branch needs its undo data",
    async () => {
      const pipeline = await gate.pipeline({
        ...least,
        tables: [{ name: "orders", key: ["id"], load: "upsert" }],
      });
      const stream = [await pipeline.publish(orders(1))];
      const slow = await pipeline.open();
      for (const id of [2, 3, 4]) stream.push(await pipeline.publish(orders(id)));
      await sweep(pipeline);
      expect(await inWarehouse(stream)).toEqual(stream.slice(1));
      await pipeline.write(slow, orders(5));
      stream.push(await pipeline.act(slow, "submit"));
      expect(stream.at(-1)?.state).toBe("published");

      while (stream.length < STREAM) stream.push(await pipeline.publish(orders(stream.length + 1)));
      await sweep(pipeline);
      expect(await inWarehouse(stream)).toEqual(stream.slice(-2));
      await pipeline.rollBack(stream.at(-1) ?? slow);
      expect(await pipeline.ids()).toEqual(stream.slice(1).map((_, at) => at + 1));
    },
    120_000 + STREAM * 2000,
  );

  test("adopted tables and branches that no publish owns are never removed", async () => {
    const pipeline = await gate.pipeline(least);
    const { target, name } = pipeline;
    await gate.warehouse.writer.sql(
      `CREATE SCHEMA wap_by_hand; CREATE SCHEMA ${target}; SET search_path = ${target}; ${orders(0)}`,
    );
    const { publishId } = await tidegate.api.post<{ publishId: string }>(`/pipelines/${name}/adopt`);
    for (const id of [1, 2]) await pipeline.publish(orders(id));
    await sweep(pipeline);
    await survey();
    expect(await admin(`TABLE tidegate_${publishId}.orders`)).toEqual([{ id: 0 }]);
    expect(await items<UnownedBranch>("/hygiene/unowned-branches")).toMatchObject([{ name: "wap_by_hand" }]);

    await admin("DROP SCHEMA wap_by_hand");
    await expect.poll(() => survey().then(() => countHygiene())).toMatchObject({ unownedBranches: 0 });
  });
});

describe("attaching", () => {
  const attach = ({ name }: TestPipeline, branch: string) =>
    tidegate.api.call<PublishView & { error: { message: string } }>("POST", `/pipelines/${name}/publishes`, {
      key: branch,
      branch,
    });

  test("an empty schema is published by policy, a filled one needs a person, and both are left as they were", async () => {
    const pipeline = await gate.pipeline({ approval: "auto" });
    await gate.warehouse.writer.sql("CREATE SCHEMA staging");
    const { body: empty } = await attach(pipeline, "staging");
    await pipeline.write(empty, orders(1));
    expect(await pipeline.act(empty, "submit")).toMatchObject({ state: "published", attached: true });
    await pipeline.write(empty, "UPDATE orders SET id = 2");
    expect(await pipeline.ids()).toEqual([1]);

    const route = `/pipelines/${pipeline.name}/publishes`;
    const filled = await pipeline.act(
      await tidegate.api.post(route, { key: "k", branch: "staging" }),
      "submit",
    );
    expect(filled).toMatchObject({
      state: "pending",
      hold: expect.stringContaining("before Tidegate saw it"),
    });
    await age(filled, 169);
    await sweep(pipeline);
    expect(await inWarehouse([filled])).toEqual([]);
    expect(await admin("TABLE staging.orders")).toEqual([{ id: 2 }]);
  });

  test("a missing schema, a target, another role's schema and a branch of ours are refused", async () => {
    const pipeline = await gate.pipeline();
    await gate.warehouse.reader.sql("CREATE SCHEMA private");
    const causes = {
      absent: "no such schema",
      [pipeline.target]: "it is a target",
      private: "the writer's role",
      [(await pipeline.open()).branch]: "Tidegate made it",
    };
    for (const [branch, cause] of Object.entries(causes)) {
      const { status, body } = await attach(pipeline, branch);
      expect([status, body.error.message]).toEqual([400, expect.stringContaining(cause)]);
    }
    await sweep(pipeline);
    expect(await admin("SELECT FROM pg_namespace WHERE nspname = 'private'")).toHaveLength(1);
  });
});

describe("bypasses", () => {
  const bypassesOf = ({ name }: TestPipeline) =>
    survey().then(() => items<BypassView>(`/pipelines/${name}/bypasses`));
  const incidentsOf = async ({ name }: TestPipeline) =>
    (await items<IncidentView>(`/incidents?pipeline=${name}`)).filter(({ kind }) => kind === "bypass");
  const accept = ({ name }: TestPipeline, seen: BypassView[]) =>
    tidegate.api.call("POST", `/pipelines/${name}/bypasses/accept`, {
      ids: seen.map(({ id }) => id),
      reason: "hotfix",
    });

  test("a change opens an incident, which ends when a person accepts it or a publish replaces it", async () => {
    const pipeline = await gate.pipeline({ approval: "auto" });
    const receiver = await startReceiver();
    onTestFinished(receiver.stop);
    await tidegate.api.put("/destinations/hook", {
      channel: "webhook",
      url: receiver.url,
      kinds: ["bypassed", "recovered"],
    });
    const odd = `CREATE TABLE orders AS SELECT 1 AS id, 1.5::numeric(4, 1) AS "a ""b"", c"`;
    const { version } = await pipeline.publish(odd);
    expect(await bypassesOf(pipeline)).toEqual([]);

    const filter = (condition: string) =>
      admin(
        `CREATE OR REPLACE VIEW ${pipeline.target}.orders AS SELECT * FROM ${version}.orders WHERE ${condition}`,
      );
    await filter("id > 1");
    const first = await bypassesOf(pipeline);
    expect(first).toMatchObject([{ table: "orders", description: "Its view was given another query." }]);
    expect(await bypassesOf(pipeline)).toEqual(first);
    await filter("id > 2");
    const second = await bypassesOf(pipeline);
    expect((await accept(pipeline, first)).status).toBe(409);
    expect(await incidentsOf(pipeline)).toMatchObject([{ id: first[0]?.incidentId, endedAt: null }]);

    for (const _ of ["once", "again"]) expect((await accept(pipeline, second)).status).toBe(200);
    expect(await bypassesOf(pipeline)).toEqual([]);
    expect(await incidentsOf(pipeline)).toMatchObject([{ endedAt: expect.any(String) }]);

    await admin(`DROP VIEW ${pipeline.target}.orders`);
    expect(await bypassesOf(pipeline)).toMatchObject([{ description: "It was dropped or renamed." }]);
    const mended = await pipeline.publish(orders(3));
    expect(await incidentsOf(pipeline)).toMatchObject([
      { endedByPublishId: mended.id },
      { endedByPublishId: null },
    ]);
    expect([await bypassesOf(pipeline), await pipeline.ids()]).toEqual([[], [3]]);

    await tidegate.api.post(`/pipelines/${pipeline.name}/eject`);
    expect(await bypassesOf(pipeline)).toEqual([]);
    expect(await db().incident.count({ where: { kind: "bypass" } })).toBe(2);
    const alerts = await items<{ kind: string }>("/destinations/hook/deliveries");
    expect(alerts.map(({ kind }) => kind).sort()).toEqual(["bypassed", "bypassed", "recovered", "recovered"]);
  });

  test("a store that cannot be read says so, and opens no incident", async () => {
    await admin(`REVOKE USAGE ON SCHEMA tidegate FROM ${gate.warehouse.gate.name}`);
    await survey();
    const { stores } = await tidegate.api.get<HygieneView>("/hygiene");
    expect(stores).toMatchObject([{ fault: expect.stringContaining("permission denied") }]);
    expect(await db().incident.count({ where: { kind: "bypass", endedAt: null } })).toBe(0);
  });
});
