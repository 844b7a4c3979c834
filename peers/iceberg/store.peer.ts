import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import type { PublishView } from "@/lib/model/publishes/publish";
import { newId } from "@/lib/platform/ids";
import { PAGE_SIZE, type StoreHarness } from "@/lib/stores/conformance/harness";
import { Scene, WATCH } from "@/lib/stores/conformance/scene";
import { describeConformance } from "@/lib/stores/conformance/suite";
import { parseJson, stringifyJson } from "@/lib/stores/http";
import { IcebergConfig } from "@/lib/stores/lake/iceberg/config";
import { icebergDriver } from "@/lib/stores/lake/iceberg/driver";
import { withTidegate } from "@/lib/testing/tidegate";
import { expectVerified } from "@/lib/testing/verification";
import { exampleRunner } from "../support/example";
import { type IcebergClient, startIcebergClient } from "../support/iceberg-client";
import { type Exchange, type Interceptor, LOSSES, startInterceptor } from "../support/intercept";
import { pythonTools } from "../support/python";
import { EXAMPLE, startCatalog } from "./catalog";

const tidegate = withTidegate();
let bin: string;
let catalog: Awaited<ReturnType<typeof startCatalog>>;
let client: IcebergClient;
let wire: Interceptor;

beforeAll(async () => {
  bin = await pythonTools(join(EXAMPLE, "requirements.txt"));
  client = startIcebergClient(bin);
  catalog = await startCatalog();
  wire = await startInterceptor(catalog.url, ({ searchParams }) => {
    if (searchParams.has("pageToken")) searchParams.set("pageSize", String(PAGE_SIZE));
  });
});

afterAll(async () => {
  client?.stop();
  wire?.close();
  await catalog?.stop();
});

const movesMain = ({ body }: Exchange) => body.includes('"ref-name":"main"');

const python = <Result = void>(command: string, target: string, table: string, more: object = {}) =>
  client.call<Result>(command, { uri: catalog.url, table: `${target}.${table}`, ...more });

const settingsFor = (url: string) => ({ kind: "iceberg", url, storage: { fileRoot: catalog.warehouse } });

function harnessFor(atomicCommits: boolean): StoreHarness {
  return {
    store: icebergDriver.connect(IcebergConfig.parse({ ...settingsFor(wire.url), atomicCommits })),
    newPlace: async () => ({ target: `lake.n${newId()}`, tables: ["orders", "refunds", "users"] }),
    write: ({ target, name }, table, ids) => python("write", target, table, { ids, branch: name }),
    read: (target, table) => python("read", target, table),
    lose: (what) => wire.next(movesMain, LOSSES[what]),
    async cutBranch({ target, tables }) {
      for (const table of tables) await python("cut", target, table, { branch: "audit" });
      return "audit";
    },
    readBranch: ({ target, name }, table) => python("read", target, table, { branch: name }),
    bypass: (target, table, ids) => python("write", target, table, { ids }),
    snapshotId: async (target, table) => BigInt((await python<{ main: string }>("refs", target, table)).main),
  };
}

describeConformance("Iceberg", async () => harnessFor(false));

// This catalog checks every requirement before it commits any table, which is atomic while nothing races.
describeConformance("Iceberg, atomicCommits", async () => harnessFor(true));

test("a verification passes, and leaves no namespace", async () => {
  const namespaces = async () => (await fetch(`${catalog.url}/v1/namespaces`)).json();
  const before = await namespaces();
  await tidegate.api.put("/stores/verified", settingsFor(catalog.url));
  expect(await expectVerified(tidegate.api, "verified")).toEqual([
    "sealedVersion",
    "compareAndSwap",
    "rollback",
  ]);
  expect(await namespaces()).toEqual(before);
});

/** A table whose main holds the row 1, and ways to reach it that go around the store. */
async function withOrders() {
  const harness = harnessFor(true);
  const scene = new Scene(harness, await harness.newPlace());
  const url = `${catalog.url}/v1/namespaces/${scene.target.replace(".", "%1F")}/tables/orders`;
  const call = <Result = void>(command: string, more: object = {}) =>
    python<Result>(command, scene.target, "orders", more);
  async function update(...updates: object[]): Promise<void> {
    const reply = await fetch(url, { method: "POST", body: stringifyJson({ requirements: [], updates }) });
    expect(reply.status, await reply.text()).toBe(200);
  }
  const metadata = async () =>
    (parseJson(await (await fetch(url)).text()) as { metadata: Metadata }).metadata;
  const first = await scene.publish({ orders: [1] });
  return { scene, first, call, update, metadata };
}

type Metadata = {
  refs: Record<string, { "snapshot-id": bigint }>;
  snapshots: { "snapshot-id": bigint }[];
  "last-sequence-number": number;
};

const staged = (wapId: string, ids: number[]) => ({ ids, wap_id: wapId });

describe("a snapshot staged with wap.id", () => {
  test("is published under the publish's branch name, or attached to by its own", async () => {
    const { scene, call } = await withOrders();
    const opened = await scene.open(["orders"]);
    await call("stage", staged(opened.branch.name, [2]));
    await scene.goLive(await scene.seal(opened));
    await call("stage", staged("nightly-7", [3]));
    await scene.expectLive({ orders: [1, 2] });
    await scene.goLive(await scene.seal(await scene.attach("nightly-7", ["orders"])));
    await scene.expectLive({ orders: [1, 2, 3] });
    await expect(scene.attach("nightly-7", ["orders"])).rejects.toThrow("no snapshot staged");
  });

  test("is refused when its parent is no longer main's head", async () => {
    const { scene, call } = await withOrders();
    await call("stage", staged("nightly-7", [2]));
    await scene.publish({ orders: [3] });
    const sealed = await scene.seal(await scene.attach("nightly-7", ["orders"]));
    const [inspection] = await scene.store.inspect(sealed.change, "suite");
    expect(inspection?.obstacles).toEqual([expect.stringContaining("can only fast-forward")]);
    expect(await scene.run(scene.publishing(sealed))).toMatchObject({ kind: "refused", fault: "moved" });
    await scene.expectLive({ orders: [3] });
  });

  test("is not sealed if there are two, since one would be lost", async () => {
    const { scene, call } = await withOrders();
    const opened = await scene.open(["orders"]);
    for (const id of [2, 3]) await call("stage", staged(opened.branch.name, [id]));
    await expect(scene.seal(opened)).rejects.toThrow("several writes");
  });
});

describe("a publish", () => {
  test("leaves out a table that nobody wrote", async () => {
    const { scene } = await withOrders();
    expect((await scene.seal(await scene.open(["orders", "refunds"]))).change.version.tables).toEqual([]);
  });

  test("is refused if its branch does not descend from main, though main has not moved", async () => {
    const { scene, call, update } = await withOrders();
    const opened = await scene.open(["orders"]);
    await update({ action: "remove-snapshot-ref", "ref-name": opened.branch.name });
    await call("write", { ids: [2], branch: opened.branch.name });
    const outcome = await scene.run(scene.publishing(await scene.seal(opened)));
    expect(outcome).toMatchObject({ kind: "refused", fault: "moved" });
    await scene.expectLive({ orders: [1] });
  });

  test("does not bring back rows that were rolled back after its branch was cut", async () => {
    const { scene, call } = await withOrders();
    const bad = await scene.publish({ orders: [666] });
    await call("cut", { branch: "audit" });
    await call("write", { ids: [2], branch: "audit", append: true });
    await scene.rollBack(bad);
    const sealed = await scene.seal(await scene.attach("audit", ["orders"]));
    expect(await scene.run(scene.publishing(sealed))).toMatchObject({ kind: "refused", fault: "moved" });
    await scene.expectLive({ orders: [1] });
  });

  test.for([
    ["a write to main", "write", { ids: [3] }, [3]],
    ["a change of schema", "add_column", {}, [1]],
    ["a drop", "drop", {}, []],
  ] as const)("in flight loses to %s", async ([, command, request, rows]) => {
    const { scene, call } = await withOrders();
    const sealed = await scene.stage({ orders: [2] });
    wire.next(movesMain, (forward) => call(command, request).then(() => forward()));
    expect(await scene.run(scene.publishing(sealed))).toMatchObject({ kind: "refused" });
    await scene.expectLive({ orders: [...rows] });
  });

  test.for([false, true])(
    "in flight does nothing once it is given up (then released: %s)",
    async (isReleased) => {
      const { scene } = await withOrders();
      const sealed = await scene.stage({ orders: [2] });
      const operation = scene.publishing(sealed);
      const answers: unknown[] = [];
      wire.next(movesMain, async (forward) => {
        answers.push(await scene.store.resolve(operation));
        if (isReleased) await scene.release(sealed);
        return forward();
      });
      answers.push(await scene.store.apply(operation, WATCH));
      expect(answers).toMatchObject([{ kind: "refused" }, { kind: "refused" }]);
      await scene.expectLive({ orders: [1] });
    },
  );

  test.for([500, 502, 503, 504])(
    "that is answered with %i is unknown until its receipt is read",
    async (status) => {
      const { scene } = await withOrders();
      const operation = scene.publishing(await scene.stage({ orders: [2] }));
      wire.next(movesMain, (forward) => forward().then(() => new Response("", { status })));
      expect(await scene.store.apply(operation, WATCH)).toMatchObject({ kind: "unknown" });
      expect(await scene.store.resolve(operation)).toMatchObject({ kind: "applied" });
    },
  );

  test("that a proxy sends twice is applied, though the second gets 409", async () => {
    const { scene } = await withOrders();
    const operation = scene.publishing(await scene.stage({ orders: [2] }));
    wire.next(movesMain, (forward) => forward().then(() => forward()));
    expect(await scene.store.apply(operation, WATCH)).toMatchObject({ kind: "applied" });
  });

  test("that the catalog made for only some tables stays unknown, and names them", async () => {
    const { scene } = await withOrders();
    const operation = scene.publishing(await scene.stage({ orders: [2], refunds: [3] }));
    const firstOnly = (body: string) => {
      const { "table-changes": changes } = parseJson(body) as { "table-changes": object[] };
      return stringifyJson({ "table-changes": changes.slice(0, 1) });
    };
    wire.next(movesMain, (forward, { body }) =>
      forward({ body: firstOnly(body) }).then(() => new Response("", { status: 409 })),
    );
    const unknown = { kind: "unknown", cause: expect.stringContaining("only `orders` changed") };
    expect(await scene.store.apply(operation, WATCH)).toEqual(unknown);
    expect(await scene.store.resolve(operation)).toEqual(unknown);
  });

  test("of several tables is refused once the store no longer calls its commits atomic", async () => {
    const { scene } = await withOrders();
    const operation = scene.publishing(await scene.stage({ orders: [2], refunds: [3] }));
    const outcome = await harnessFor(false).store.apply(operation, WATCH);
    expect(outcome).toMatchObject({ kind: "refused", fault: "lasting" });
    await scene.expectLive({ orders: [1], refunds: [] });
  });

  test("and its rollback keep main's retention", async () => {
    const { scene, update, metadata } = await withOrders();
    const main = {
      ...(await metadata()).refs.main,
      "min-snapshots-to-keep": 20,
      "max-snapshot-age-ms": 60_000,
    };
    await update({ action: "set-snapshot-ref", "ref-name": "main", ...main });
    await scene.rollBack(await scene.publish({ orders: [2] }));
    expect((await metadata()).refs.main).toEqual(main);
  });
});

describe("a rollback", () => {
  test("survives snapshot expiry, after the earlier publish was released", async () => {
    const { scene, first, call } = await withOrders();
    const bad = await scene.publish({ orders: [666] });
    await scene.release(first);
    await call("expire");
    await scene.rollBack(bad);
    await scene.expectLive({ orders: [1] });
  });

  test("passes a compaction, which is no bypass, and stops at someone else's write", async () => {
    const { scene, first, call, update, metadata } = await withOrders();
    const bad = await scene.publish({ orders: [666] });
    const { refs, snapshots, "last-sequence-number": last } = await metadata();
    const head = snapshots.find((snapshot) => snapshot["snapshot-id"] === refs.main?.["snapshot-id"]);
    const compaction = {
      ...head,
      "snapshot-id": 7,
      "parent-snapshot-id": head?.["snapshot-id"],
      "sequence-number": last + 1,
      "timestamp-ms": Date.now(),
      summary: { operation: "replace" },
    };
    await update(
      { action: "add-snapshot", snapshot: compaction },
      { action: "set-snapshot-ref", "ref-name": "main", type: "branch", "snapshot-id": 7 },
    );
    expect(await scene.bypasses(bad)).toEqual([]);
    await scene.rollBack(bad);

    await call("write", { ids: [2], append: true });
    expect(await scene.run(scene.rollingBack(first))).toMatchObject({ kind: "refused", fault: "moved" });
    await scene.expectLive({ orders: [1, 2] });
  });
});

test("an audit compares the version's columns with those that main was written with", async () => {
  const { scene, call } = await withOrders();
  const opened = await scene.open(["orders"]);
  await call("add_column");
  await call("write", { ids: [2], branch: opened.branch.name, append: true });
  const { change } = await scene.seal(opened);
  const [inspection] = await scene.store.inspect(change, "suite");
  expect(inspection?.live?.columns).toEqual([{ name: "id", type: "bigint" }]);
  expect(change.version.tables[0]?.columns.map(({ name }) => name)).toEqual(["id", "note"]);
});

describe("a change of schema", () => {
  test("is taken back at submit, and goes live and is rolled back with the rows", async () => {
    const { scene, call } = await withOrders();
    const opened = await scene.open(["orders"]);
    await call("write", { ids: [2], branch: opened.branch.name });
    await call("rename_column");
    const sealed = await scene.seal(opened);
    expect(await call("scan")).toEqual([{ id: 1 }]);
    expect((await scene.seal(opened)).change).toEqual(sealed.change);
    const published = await scene.goLive(sealed);
    expect(await call("scan")).toEqual([{ key: 2 }]);
    await scene.rollBack(published);
    expect(await call("scan")).toEqual([{ id: 1 }]);
  });

  test("is taken back if its writer fails, unlike one from before the branch", async () => {
    const { scene, call } = await withOrders();
    await call("add_column");
    await tidegate.api.put("/stores/lake", settingsFor(catalog.url));
    await tidegate.api.put("/pipelines/failing", {
      name: "failing",
      store: "lake",
      target: scene.target,
      tables: [{ name: "orders" }],
    });
    const { id } = await tidegate.api.post<{ id: string }>("/pipelines/failing/publishes", { key: "1" });
    await call("rename_column");
    await tidegate.api.post(`/publishes/${id}/abandon`, { reason: "The writer failed" });
    await expect.poll(() => call("scan"), { timeout: 60_000 }).toEqual([{ id: 1, note: null }]);
  });
});

test("a check reads the target's other tables, and a new pipeline can start from them", async () => {
  const { scene } = await withOrders();
  const { change } = await scene.stage({ refunds: [1, 2] });
  const limits = { ...WATCH, timeoutMs: 60_000 };
  const orphans = "SELECT id FROM refunds WHERE id NOT IN (SELECT id FROM orders)";
  expect(await scene.store.engine(change).query(orphans, limits)).toMatchObject({
    rows: [["2"]],
    reads: [{ target: scene.target, table: "orders" }],
  });
  const explored = await scene.store.explore?.(scene.target);
  expect(explored?.tables.map(({ name }) => name)).toEqual(["orders", "refunds"]);
  expect((await explored?.engine.query("SELECT count(*) FROM refunds", limits))?.rows).toEqual([["0"]]);
});

test("a load that was overtaken before its audit is stale, and opens no incident", async () => {
  const { api } = tidegate;
  const { target } = (await withOrders()).scene;
  const tables = [{ name: "orders", checks: [{ type: "range", column: "id", min: 0 }] }];
  await api.put("/stores/lake", settingsFor(catalog.url));
  await api.put("/pipelines/raced", { name: "raced", store: "lake", target, approval: "auto", tables });
  async function load(id: number): Promise<PublishView> {
    const publish = await api.post<PublishView>("/pipelines/raced/publishes", { key: `load${id}` });
    await python("write", target, "orders", { branch: publish.branch, ids: [id] });
    return publish;
  }
  async function endOf({ id }: PublishView, action = "submit"): Promise<string> {
    await api.post(`/publishes/${id}/${action}`, {});
    return (await api.get<PublishView>(`/publishes/${id}?wait=30`)).state;
  }
  const [winner, loser, spoiled] = [await load(2), await load(3), await load(-4)];
  expect([await endOf(winner), await endOf(loser)]).toEqual(["published", "stale"]);
  expect(await api.get("/incidents?pipeline=raced")).toMatchObject({ items: [] });
  expect([await endOf(spoiled), await endOf(loser, "reaudit")]).toEqual(["blocked", "blocked"]);
  expect(await python("read", target, "orders")).toEqual([2]);
});

test("the example blocks 12 null billing ids, publishes the fixed load, and rolls it back", async () => {
  await tidegate.api.put("/stores/lake", settingsFor(catalog.url));
  const example = exampleRunner(tidegate, EXAMPLE, bin, { CATALOG_URL: catalog.url });
  const load = (day: string, code: number, ...more: string[]) =>
    example.gated("orders", day, code, ["orders.py", "load", "--day", day, ...more]);
  const read = () => example.python(["orders.py", "read"]);

  await example.cli(["apply", "tidegate.yml"]);
  await example.cli(["approve", (await load("1", 10)).id, "--yes"]);
  const { results } = await load("2", 11, "--unbilled", "12");
  expect(results.filter(({ status }) => status === "fail")).toMatchObject([
    { column: "billing_id", failedRows: 12 },
  ]);
  const { id } = await load("2", 10);
  expect(await read()).toBe("100 orders, 0 with no billing id");
  await example.cli(["approve", id, "--yes"]);
  expect(await read()).toBe("200 orders, 0 with no billing id");
  await example.cli(["rollback", id, "--reason", "Loaded too early", "--yes"]);
  expect(await read()).toBe("100 orders, 0 with no billing id");
});
