import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { type LakefsHarness, lakefsHarness } from "@/lib/testing/lakefs/harness";
import { serve } from "@/lib/testing/serve";
import { Scene, WATCH } from "../../conformance/scene";

// What lakeFS would do, unasked, to break a promise. Each test reads the target as a consumer would.

function withScenes(hook: boolean) {
  let harness: LakefsHarness;
  beforeAll(async () => {
    harness = await lakefsHarness({ hook });
  });
  afterAll(() => harness?.stop());
  return async () => {
    const scene = new Scene(harness, await harness.newPlace());
    return { scene, lake: harness.repository, target: scene.target, store: harness.store };
  };
}

/** A promise, and the call that fulfils it. */
function latch(): [Promise<void>, () => void] {
  let open = (): void => undefined;
  const opened = new Promise<void>((resolve) => {
    open = resolve;
  });
  return [opened, open];
}

describe("without the hook", () => {
  const newScene = withScenes(false);

  test("what the writer committed and what it left uncommitted both go live", async () => {
    const { scene, lake } = await newScene();
    const opened = await scene.open(["orders"]);
    await lake.append(opened.branch.name, "orders", [1]);
    await lake.commit(opened.branch.name);
    await lake.append(opened.branch.name, "orders", [2]);
    await scene.goLive(await scene.seal(opened));
    await scene.expectLive({ orders: [1, 2] });
  });

  test("a commit after the seal changes neither a second seal nor what goes live", async () => {
    const { scene, lake } = await newScene();
    const sealed = await scene.stage({ orders: [1] });
    await lake.append(sealed.branch.name, "orders", [666]);
    await lake.commit(sealed.branch.name);
    expect((await scene.seal(sealed)).change).toEqual(sealed.change);
    await scene.goLive(sealed);
    await scene.expectLive({ orders: [1] });
  });

  test("changes outside the audited tables stay on the branch, and do not count as merged", async () => {
    const { scene, lake, target } = await newScene();
    await scene.publish({ refunds: [1], users: [2] });
    await lake.put(target, "README.md", "live");
    await lake.commit(target);
    const opened = await scene.open(["orders"]);
    const { name } = opened.branch;
    await scene.write(opened.branch, { orders: [3], refunds: [666], users: [], orders_old: [666] });
    await lake.put(name, "README.md", "unaudited");
    await lake.put(name, "orders", "an object with a table's name");
    const sealed = await scene.seal(opened);
    const published = await scene.goLive(sealed);

    await scene.expectLive({ orders: [3], refunds: [1], users: [2], orders_old: [] });
    expect(await lake.text(target, "README.md")).toBe("live");
    expect(await lake.paths(target)).toHaveLength(4);
    expect(await lake.mergeBase(name, target)).toBe(opened.base.commit);
    await scene.rollBack(published);
    await scene.expectLive({ orders: [], refunds: [1], users: [2] });
  });

  test("two appends to a table are stale, though lakeFS would merge them", async () => {
    const { scene, lake } = await newScene();
    const slow = await scene.stage({ orders: [1] });
    await scene.publish({ orders: [2] });
    expect(await scene.run(scene.publishing(slow))).toMatchObject({ kind: "refused", fault: "moved" });
    await scene.expectLive({ orders: [2] });
    expect((await lake.refs()).filter((ref) => /^tidegate-(stage|merge)-/.test(ref))).toEqual([]);
  });

  test("a stale version that is audited again replaces its table whole", async () => {
    const { scene, lake, store, target } = await newScene();
    await scene.publish({ orders: [1] });
    const opened = await scene.open(["orders"]);
    await lake.append(opened.branch.name, "orders", [2]);
    const slow = await scene.seal(opened);
    await scene.publish({ orders: [3] });
    const published = await scene.goLive({ ...slow, base: await store.head(target) });
    await scene.expectLive({ orders: [1, 2] });
    expect(await scene.bypasses(published)).toEqual([]);
    await scene.rollBack(published);
    await scene.expectLive({ orders: [3] });
  });

  test("a publish that changes no byte has a receipt and a rollback", async () => {
    const { scene, store } = await newScene();
    await scene.publish({ orders: [1] });
    const same = await scene.goLive(await scene.seal(await scene.open(["orders"])));
    expect(await store.resolve(same.operation)).toEqual({ kind: "applied", receipt: same.receipt });
    await scene.rollBack(same);
    await scene.expectLive({ orders: [1] });
  });

  test("a branch that is attached twice publishes what it holds, even after a rollback", async () => {
    const { scene, lake, store, target } = await newScene();
    const name = await lake.cut(target);
    const append = async (id: number) => {
      await lake.append(name, "orders", [id]);
      return scene.seal(await scene.attach(name, ["orders"]));
    };
    await scene.goLive(await append(1));
    await scene.rollBack(await scene.goLive(await append(2)));
    const third = await append(3);
    expect(await scene.run(scene.publishing(third))).toMatchObject({ fault: "moved" });
    await scene.goLive({ ...third, base: await store.head(target) });
    await scene.expectLive({ orders: [1, 2, 3] });
  });

  test.each([true, false])(
    "a branch that changes the actions is not sealed (committed: %s)",
    async (commit) => {
      const { scene, lake } = await newScene();
      const opened = await scene.open(["orders"]);
      const { name } = opened.branch;
      await lake.append(name, "orders", [1]);
      await lake.put(name, "_lakefs_actions/mine.yaml", "name: Mine\non: { pre-create-tag: }\nhooks: []");
      if (commit) await lake.commit(name);
      await expect(scene.seal(opened)).rejects.toThrow("it changes `_lakefs_actions/mine.yaml`");
      await lake.remove(name, "_lakefs_actions/");
      await scene.goLive(await scene.seal(opened));
      await scene.expectLive({ orders: [1] });
    },
  );

  test("a target with uncommitted changes is refused by name, and they are a bypass", async () => {
    const { scene, lake, target } = await newScene();
    const live = await scene.publish({ refunds: [1] });
    const sealed = await scene.stage({ orders: [2] });
    await lake.append(target, "refunds", [666]);
    const reason = expect.stringContaining("has uncommitted changes");
    expect(await scene.run(scene.publishing(sealed))).toEqual({ kind: "refused", fault: "lasting", reason });
    const [uncommitted] = await scene.bypasses(live);
    expect(uncommitted).toMatchObject({ table: "refunds", description: reason });

    await lake.commit(target);
    const commit = expect.stringContaining((await lake.head(target)).slice(0, 12));
    expect(await scene.bypasses(live)).toEqual([{ ...uncommitted, description: commit }]);
  });

  test("a Delta table with a partition of empty text cannot be audited", async () => {
    const { scene, lake, store } = await newScene();
    const opened = await scene.open(["orders"]);
    const schemaString = JSON.stringify({ type: "struct", fields: [{ name: "region", type: "string" }] });
    const log = [
      { protocol: { minReaderVersion: 1, minWriterVersion: 2 } },
      { metaData: { id: "t", schemaString, partitionColumns: ["region"], configuration: {} } },
      { add: { path: "a.parquet", size: 1, partitionValues: { region: "" } } },
    ].map((action) => JSON.stringify(action));
    await lake.put(opened.branch.name, "orders/a.parquet", "x");
    await lake.put(opened.branch.name, "orders/_delta_log/00000000000000000000.json", log.join("\n"));
    const { change } = await scene.seal(opened);
    await expect(store.inspect(change, "shop")).rejects.toThrow("empty text for `region`");
  });

  test("a protected target takes a publish and a rollback", async () => {
    const { scene, lake, target } = await newScene();
    await lake.protect(target);
    // lakeFS caches its rules. Until it knows this one, it says only that there is nothing to commit.
    await expect.poll(() => lake.commit(target).catch(String)).toContain("403");
    await scene.publish({ orders: [1] });
    await scene.rollBack(await scene.publish({ orders: [2] }));
    await scene.expectLive({ orders: [1] });
  });

  test("a rollback does not leave someone else's file in a restored table", async () => {
    const { scene, lake, target } = await newScene();
    const published = await scene.publish({ orders: [1] });
    await lake.append(target, "orders", [2]);
    await lake.commit(target);
    expect(await scene.run(scene.rollingBack(published))).toMatchObject({ kind: "refused", fault: "moved" });
    await scene.expectLive({ orders: [1, 2] });
  });

  test("what a rollback needs is kept from garbage collection, and a rollback to lost objects is refused", async () => {
    const { scene, lake, target } = await newScene();
    await lake.putCollected(target, "orders/old.csv");
    await lake.commit(target);
    const before = await lake.head(target);
    const published = await scene.publish({ orders: [1] });
    expect(await lake.head(`tidegate-before-${published.branch.id}`)).toBe(before);
    expect(await scene.run(scene.rollingBack(published))).toMatchObject({
      fault: "lasting",
      reason: "lakeFS's garbage collection has removed `orders/old.csv`.",
    });
    await scene.expectLive({ orders: [1] });
  });

  test.each([false, true])(
    "a merge that meets a change is taken back, once (reply lost: %s)",
    async (isLost) => {
      const { scene, lake, store, target } = await newScene();
      const opened = await scene.open(["orders", "refunds"]);
      await scene.write(opened.branch, { orders: [1], refunds: [2] });
      const sealed = await scene.seal(opened);
      lake.network.onMerge(async (send) => {
        await scene.harness.bypass?.(target, "orders", [666]);
        const reply = await send();
        return isLost ? new Response("{}", { status: 502 }) : reply;
      });
      const operation = scene.publishing(sealed);
      const outcome = await store.apply(operation, WATCH);
      expect(isLost ? await store.resolve(operation) : outcome).toMatchObject({ fault: "moved" });
      await scene.expectLive({ orders: [666], refunds: [] });

      await scene.goLive({ ...sealed, base: await store.head(target) });
      expect(await store.resolve(operation)).toMatchObject({ fault: "moved" });
      await scene.expectLive({ orders: [1], refunds: [2] });
    },
  );

  test("a busy lakeFS is worth another try, and a failing one leaves the outcome open", async () => {
    const { scene, lake, store } = await newScene();
    const sealed = await scene.stage({ orders: [1] });
    const outcomeOf = (status: number) => {
      lake.network.onMerge(async () => new Response("{}", { status }));
      return store.apply(scene.publishing(sealed), WATCH);
    };
    expect(await outcomeOf(429)).toMatchObject({ kind: "refused", fault: "transient" });
    expect(await outcomeOf(403)).toMatchObject({ kind: "refused", fault: "lasting" });
    expect(await outcomeOf(502)).toMatchObject({ kind: "unknown" });
  });

  test("an operation that was given up does nothing, whether it starts late or its merge arrives late", async () => {
    const { scene, lake, store } = await newScene();
    const sealed = await scene.stage({ orders: [1] });
    const [early, late] = [scene.publishing(sealed), scene.publishing(sealed)];
    expect(await store.resolve(early)).toMatchObject({ kind: "refused" });
    expect(await store.apply(early, WATCH)).toMatchObject({ kind: "refused" });

    let answer: unknown;
    lake.network.onMerge(async (send) => {
      answer = await store.resolve(late);
      return send();
    });
    expect(await store.apply(late, WATCH)).toMatchObject({ kind: "refused", fault: "transient" });
    expect(answer).toMatchObject({ kind: "refused" });
    await scene.expectLive({ orders: [] });
  });

  test("a merge that lakeFS has under way does not land once it is given up, and its commit is no receipt", async () => {
    const { scene, lake, store, target } = await newScene();
    const [[arrival, arrive], [leave, letGo]] = [latch(), latch()];
    // Someone else's slow hook holds the merge between storing its commit and moving the branch.
    const slow = await serve(async (_request, _body, response) => {
      arrive();
      await leave;
      response.end();
    });
    const hooks = [{ id: "slow", type: "webhook", properties: { url: slow.url } }];
    const content = JSON.stringify(
      { name: "Slow", on: { "pre-merge": { branches: [target] } }, hooks },
      null,
      1,
    );
    await lake.install(target, { path: "_lakefs_actions/slow.yaml", content });

    const operation = scene.publishing(await scene.stage({ orders: [1] }));
    const applying = store.apply(operation, WATCH);
    await arrival;
    expect(await store.resolve(operation)).toMatchObject({ kind: "refused" });
    letGo();
    expect(await applying).toMatchObject({ kind: "refused" });
    await scene.expectLive({ orders: [] });
    slow.stop();
  });
});

describe("with the hook", () => {
  const newScene = withScenes(true);

  test.each([
    ["orders", { kind: "refused", fault: "moved" }, { orders: [666] }],
    ["refunds", { kind: "applied" }, { orders: [1], refunds: [666] }],
  ])("a change to %s in the last moment is not mixed in", async (table, outcome, live) => {
    const { scene, lake, target } = await newScene();
    const sealed = await scene.stage({ orders: [1] });
    lake.network.onMerge(async (send) => {
      await scene.harness.bypass?.(target, table, [666]);
      return send();
    });
    expect(await scene.run(scene.publishing(sealed))).toMatchObject(outcome);
    await scene.expectLive(live);
  });

  test.each(["orders", "refunds"])(
    "a merge with an operation's id and other %s is refused",
    async (table) => {
      const { scene, lake, target } = await newScene();
      const sealed = await scene.stage({ orders: [1] });
      const operation = scene.publishing(sealed);
      await lake.append(sealed.branch.name, table, [666]);
      await lake.commit(sealed.branch.name);
      let status = 0;
      lake.network.onMerge(async (send) => {
        status = await lake.merge(sealed.branch.name, target, { "tidegate.operation": operation.id });
        return send();
      });
      expect([(await scene.run(operation)).kind, status]).toEqual(["applied", 412]);
      await scene.expectLive({ orders: [1], refunds: [] });
    },
  );

  test("a branch without the action file merges ungated, which is a bypass and stops our own merges", async () => {
    const { scene, lake, target, store } = await newScene();
    const live = await scene.publish({ orders: [1] });
    const name = await lake.cut(target);
    await lake.remove(name, "_lakefs_actions/");
    await lake.append(name, "orders", [666]);
    await lake.commit(name);
    expect(await lake.merge(name, target)).toBe(200);
    const merge = expect.stringContaining((await lake.head(target)).slice(0, 12));
    expect(await scene.bypasses(live)).toMatchObject([{ table: "orders", description: merge }]);

    const next = await scene.stage({ refunds: [2] });
    const reason = expect.stringContaining("Commit the action file");
    expect(await store.inspect(next.change, "suite")).toMatchObject([{ obstacles: [reason] }]);
    expect(await scene.run(scene.publishing(next))).toEqual({ kind: "refused", fault: "lasting", reason });
  });
});
