import { describe, expect, onTestFinished, test } from "vitest";
import { Scene, WATCH } from "@/lib/stores/conformance/scene";
import { StoreOutage } from "@/lib/stores/outage";
import { versionSchema } from "@/lib/stores/postgres/names";
import { type Adapter, StatementFailed } from "@/lib/stores/warehouse/adapter";
import { Account } from "@/lib/stores/warehouse/snowflake/account";
import { snowflakeAdapter } from "@/lib/stores/warehouse/snowflake/adapter";
import type { SnowflakeConfig } from "@/lib/stores/warehouse/snowflake/config";
import { swapIn } from "@/lib/stores/warehouse/snowflake/swap";
import { startTripwire } from "@/lib/testing/tripwire";
import { withSnowflake } from "../snowflake/server";
import { warehouseHarness } from "../support/warehouse";

const { settings, sql } = withSnowflake();

/** `adapter` is the store's own, so a test can put a fault in one of its methods. */
async function newScene(changes?: Partial<SnowflakeConfig>) {
  const adapter = snowflakeAdapter(settings(changes));
  const harness = warehouseHarness(adapter);
  const scene = new Scene(harness, await harness.newPlace());
  const through = (faults: Partial<Adapter>) => warehouseHarness({ ...adapter, ...faults }).store;
  async function stage(query: string, own = scene) {
    const opened = await own.open(["orders"]);
    await sql(`CREATE TABLE ${opened.branch.name}.orders AS ${query}`);
    return own.seal(opened);
  }
  const live = async () => {
    const { columns, rows } = await adapter.run(`SELECT * FROM ${scene.target}.orders ORDER BY id`, CALL);
    return rows.map((row) => Object.fromEntries(columns.map((name, at) => [name, row[at]])));
  };
  return { adapter, scene, through, stage, live };
}

const CALL = { tag: "test", timeoutMs: 60_000 };
const away = () => Promise.reject(new StoreOutage("away"));

test("rows whose INSERT the client sends again, after its answer was lost, go live once", async () => {
  const wire = await startTripwire(String(settings().url));
  onTestFinished(wire.close);
  const { scene, stage, live } = await newScene({ url: new URL(wire.url).origin });
  const sealed = await stage("SELECT 1 AS id");
  const lost = wire.lose("reply", /INSERT INTO .* AS added/).then(() => wire.cut());
  await Promise.all([scene.goLive(sealed), lost]);
  expect(await live()).toEqual([{ id: "1" }]);
});

describe("a change of columns", () => {
  const [OLD, NEW] = ["SELECT 1 AS id, 7 AS code, 'x' AS gone", "SELECT 2 AS id, 'B' AS code, true AS fresh"];
  const [WAS, IS] = [[{ id: "1", code: "7", gone: "x" }], [{ id: "2", code: "B", fresh: "true" }]];

  test("shows no wrong value after any statement, is settled after a crash there, and is rolled back", async () => {
    const { adapter, scene, through, stage, live } = await newScene();
    await scene.goLive(await stage(OLD));
    const sealed = await stage(NEW);
    await scene.store.inspect(sealed.change, "suite");
    const outcomes: string[] = [];
    // Four statements prepare, one transaction writes, and four tidy.
    for (const survived of [1, 2, 4, 5, 7]) {
      let left = survived;
      const counted = <Result>(work: () => Promise<Result>) => (left-- > 0 ? work() : away());
      const dying = through({
        run: (text, call) =>
          text.startsWith("ALTER") || left <= 0
            ? counted(() => adapter.run(text, call))
            : adapter.run(text, call),
        transaction: (steps, call) => counted(async () => adapter.transaction?.(steps, call)),
      });
      const staged = outcomes.includes("applied") ? await stage(NEW) : sealed;
      const operation = scene.publishing(staged);
      expect(await dying.apply(operation, WATCH)).toMatchObject({ kind: "unknown" });
      const [seen = {}] = await live();
      const named = Object.fromEntries(
        Object.entries(seen).filter(([name]) => !name.startsWith("tidegate_")),
      );
      expect((seen.id === "1" ? WAS : IS)[0]).toMatchObject(named);

      const outcome = await scene.store.resolve(operation);
      outcomes.push(outcome.kind);
      expect(await live()).toEqual(outcome.kind === "applied" ? IS : WAS);
      if (outcome.kind === "applied") await scene.rollBack({ ...staged, operation, receipt: {} });
      expect(await live()).toEqual(WAS);
    }
    expect(outcomes).toEqual(["refused", "refused", "refused", "applied", "applied"]);
  });

  test("by a delta is undone with it, and a delta that lacks a column is blocked", async () => {
    const { scene: swaps, stage, live } = await newScene();
    const scene = swaps.with({ tables: { orders: { load: "append" } } });
    await scene.goLive(await stage("SELECT 1 AS id, 'a' AS code", scene));
    const wider = await scene.goLive(await stage("SELECT 1 AS id, 'a' AS code, 5 AS fresh", scene));
    expect((await live()).map(({ fresh }) => fresh).sort()).toEqual(["5", null]);
    await scene.rollBack(wider);
    expect(await live()).toEqual([{ id: "1", code: "a" }]);
    const lacking = await scene.run(scene.publishing(await stage("SELECT 2 AS id", scene)));
    expect(lacking).toMatchObject({
      kind: "refused",
      reason: expect.stringContaining("lack the live column `code`"),
    });
  });
});

describe("a view", () => {
  async function withView() {
    const made = await newScene();
    const scene = made.scene.with({ tables: { totals: { kind: "view", grants: { select: ["analyst"] } } } });
    async function stage(table: string, view: string, own = scene) {
      const opened = await own.open(["orders", "totals"]);
      const { name } = opened.branch;
      await sql(`CREATE TABLE ${name}.orders AS ${table}`);
      await sql(`CREATE VIEW ${name}.totals AS ${view.replaceAll("orders", `shop.${name}.orders`)}`);
      return own.seal(opened);
    }
    const read = () => sql(`SELECT * FROM ${scene.target}.totals`).then(String, () => "an error");
    const first = await scene.goLive(
      await stage("SELECT 500 AS id", "SELECT id // cents\n - 495 AS total FROM orders"),
    );
    return { ...made, scene, stage, read, first };
  }

  test("never shows its old query over the new rows, and a crash on either side of the commit is settled", async () => {
    const { adapter, scene, through, stage, read } = await withView();
    const sealed = await stage("SELECT 7 AS id", "SELECT id AS total FROM orders");
    const seen: string[] = [];
    for (const commits of [false, true]) {
      let isDead = false;
      const dying = through({
        run: (text, call) => (isDead ? away() : adapter.run(text, call)),
        async transaction(steps, call) {
          isDead = true;
          if (commits) await adapter.transaction?.(steps, call);
        },
      });
      const operation = scene.publishing(sealed);
      await dying.apply(operation, WATCH);
      seen.push(await read(), (await scene.store.resolve(operation)).kind, await read());
    }
    expect(seen).toEqual(["5", "refused", "5", "an error", "applied", "7"]);
  });

  test("is left alone while its query stays, and a late process does not bring an old one back", async () => {
    const { scene, stage, read } = await withView();
    const late = await scene.goLive(await stage("SELECT 7 AS id", "SELECT id AS total FROM orders"));
    await scene.goLive(await stage("SELECT 7 AS id", "SELECT id + 1 AS total FROM orders"));
    await scene.store.resolve(late.operation);
    expect(await read()).toBe("8");
    const same = await stage("SELECT 8 AS id", "SELECT id + 1 AS total FROM orders /* another run */");
    await sql("SHOW HISTORY");
    await scene.goLive(same);
    expect((await sql("SHOW HISTORY")).filter(([text]) => /^(CREATE.* VIEW|GRANT)/.test(text ?? ""))).toEqual(
      [],
    );
    expect(await read()).toBe("9");
  });

  test("that someone redefines is a bypass, also after a rollback, and makes a waiting publish stale", async () => {
    const { scene, stage, read, first } = await withView();
    expect(await scene.bypasses(await scene.rollBack(first))).toEqual([]);
    const redefine = (query: string) => sql(`CREATE OR REPLACE VIEW shop.${scene.target}.totals AS ${query}`);
    const redefined = [expect.objectContaining({ table: "totals", description: "Its query was changed." })];
    const published = await scene.goLive(await stage("SELECT 7 AS id", "SELECT id AS total FROM orders"));
    expect(await scene.bypasses(published)).toEqual([]);
    const rolledBack = await scene.rollBack(published);
    expect(await scene.bypasses(rolledBack)).toEqual([]);

    const waiting = await stage("SELECT 8 AS id", "SELECT id AS total FROM orders");
    await redefine("SELECT 666 AS total");
    expect(await scene.bypasses(rolledBack)).toEqual(redefined);
    expect(await scene.run(scene.publishing(waiting))).toMatchObject({ kind: "refused", fault: "moved" });
    expect(await read()).toBe("666");

    const mended = await scene.goLive(await stage("SELECT 9 AS id", "SELECT id AS total FROM orders"));
    expect(await scene.bypasses(mended)).toEqual([]);
    await redefine("SELECT 667 AS total");
    expect(await scene.bypasses(mended)).toEqual(redefined);
  });

  test("is blocked where consumers would not get what was audited", async () => {
    const { scene, stage } = await withView();
    const obstacles = async (...given: Parameters<typeof stage>) =>
      (await scene.store.inspect((await stage(...given)).change, "suite")).flatMap((one) => one.obstacles);
    expect(
      await obstacles("SELECT 1 AS first, 2 AS id", "SELECT * FROM orders UNION ALL SELECT 3, 4"),
    ).toEqual([expect.stringContaining("by position")]);
    const sealed = await stage("SELECT 1 AS id", "SELECT id FROM orders");
    await sql(`CREATE OR REPLACE VIEW ${sealed.branch.name}.totals AS SELECT 666 AS id`);
    await expect(scene.seal(sealed)).rejects.toThrow("changed since the seal began");
    const strange = scene.with({ tables: { totals: { kind: "view", grants: { select: ["nobody"] } } } });
    expect(await obstacles("SELECT 1 AS id", "SELECT id FROM orders", strange)).toEqual([
      expect.stringContaining('cannot be granted to ROLE "NOBODY"'),
    ]);
    await sql(`CREATE VIEW shop.${scene.target}.detour AS SELECT * FROM ${scene.target}.orders`);
    await expect(stage("SELECT 1 AS id", `SELECT * FROM ${scene.target}.detour`)).rejects.toThrow(
      "through the live view",
    );
  });
});

test("an operation that is fenced on its way to the transaction changes nothing", async () => {
  const { adapter, scene, through } = await newScene();
  await scene.publish({ orders: [1] });
  const operation = scene.publishing(await scene.stage({ orders: [2] }));
  const stalled = through({
    async transaction(steps, call) {
      expect(await scene.store.resolve(operation)).toMatchObject({ kind: "refused" });
      await adapter.transaction?.(steps, call);
    },
  });
  expect(await stalled.apply(operation, WATCH)).toMatchObject({
    kind: "refused",
    reason: expect.stringContaining("took its turn"),
  });
  await scene.expectLive({ orders: [1] });
});

test("a rollback does not lose a later fix by hand, and a mark that moves alone is no change", async () => {
  const { scene } = await newScene();
  await scene.publish({ orders: [1] });
  const published = await scene.publish({ orders: [2] });
  const waiting = await scene.stage({ orders: [3] });
  await sql(`UPDATE ${scene.target}.orders SET id = 9`);
  expect(await scene.run(scene.rollingBack(published))).toMatchObject({ kind: "refused", fault: "moved" });
  await sql(`UPDATE ${scene.target}.orders SET id = 2`);
  expect(await scene.bypasses(published)).toEqual([]);
  await sql("SHOW HISTORY");
  expect(await scene.bypasses(published)).toEqual([]);
  expect((await sql("SHOW HISTORY")).filter(([text]) => /\bFROM\b/.test(text ?? ""))).toEqual([]);
  await scene.goLive(waiting);
});

test("a table with a policy is refused until the role is said to be exempt, and always by a swap", async () => {
  const { scene } = await newScene();
  await scene.publish({ orders: [1] });
  await sql(`ALTER TABLE shop.${scene.target}.orders ADD ROW ACCESS POLICY by_region ON (id)`);
  const sealed = await scene.stage({ orders: [2] });
  const tried = (changes: Partial<SnowflakeConfig>) =>
    warehouseHarness(snowflakeAdapter(settings(changes))).store.apply(scene.publishing(sealed), WATCH);
  expect([
    await tried({}),
    await tried({ exemptFromPolicies: true, publishBy: "swap" }),
    await tried({ exemptFromPolicies: true }),
  ]).toMatchObject([
    { kind: "refused", reason: expect.stringContaining("has a row access policy") },
    { kind: "refused", reason: expect.stringContaining("a swap would lose") },
    { kind: "applied" },
  ]);
});

test("a tag on the schema, which may mask its tables, is refused too", async () => {
  const { scene } = await newScene();
  await scene.publish({ orders: [1] });
  await sql(`ALTER SCHEMA shop.${scene.target} SET TAG personal = 'yes'`);
  const sealed = await scene.stage({ orders: [2] });
  for (const publishBy of ["rewrite", "swap"] as const) {
    const { store } = warehouseHarness(snowflakeAdapter(settings({ publishBy })));
    expect(await store.apply(scene.publishing(sealed), WATCH)).toMatchObject({
      reason: expect.stringContaining("a tag from its schema or database"),
    });
  }
  await scene.expectLive({ orders: [1] });
  await sql("SHOW HISTORY");
  await scene.store.inspect(sealed.change, "suite");
  expect((await sql("SHOW HISTORY")).filter(([text]) => text?.includes(" CLONE "))).toEqual([]);
});

test("no copy that leaves a mask behind reaches the writer or the reviewer", async () => {
  const { scene } = await newScene({ exemptFromPolicies: true, reviewerRole: "reviewer" });
  const copying = scene.with({ tables: { orders: { start: "copy" } } });
  await scene.publish({ orders: [1] });
  await sql(`ALTER TABLE shop.${scene.target}.orders ADD ROW ACCESS POLICY by_region ON (id)`);
  const opened = await copying.open(["orders"]);
  expect(await sql(`SELECT id FROM ${opened.branch.name}.orders`)).toEqual([["1"]]);
  await expect(copying.seal(opened)).rejects.toThrow(/a row access policy.*the reviewer/);
  expect(await sql(`SHOW OBJECTS IN SCHEMA shop.${versionSchema(opened.branch.id)}`)).toEqual([]);

  await sql(`ALTER SCHEMA shop.${scene.target} SET TAG personal = 'yes'`);
  await expect(scene.stage({ customers: [1] })).rejects.toThrow(
    /the tag personal from its schema.*the reviewer/,
  );
  const branch = copying.newBranch();
  await expect(copying.open(["orders"], branch)).rejects.toThrow(
    /the tag personal from its schema.*the writer/,
  );
  expect(await sql(`SHOW OBJECTS IN SCHEMA shop.${branch.name}`)).toEqual([]);
});

test("a tag on the database holds on its branches too, so it stops no copy", async () => {
  const { adapter } = await newScene({ database: "tagged" });
  await adapter.createSchema("core", "live", CALL);
  await sql("ALTER DATABASE tagged SET TAG personal = 'yes'");
  const table = { schema: "core", name: "orders" };
  await adapter.createTable(table, "SELECT 1 AS id", CALL);
  expect(await adapter.guards(table, CALL)).toEqual([]);
  expect(await adapter.obstacles?.(table, CALL)).toEqual([expect.stringContaining("a tag from")]);
});

test("a store whose pipelines would write as Tidegate does is refused", async () => {
  expect(() => settings({ writerRole: undefined })).toThrow("writerRole");
  const { store } = warehouseHarness(snowflakeAdapter(settings({ role: "gate", writerRole: "GATE" })));
  expect(await store.test()).toEqual([{ message: expect.stringContaining("Tidegate's own") }]);
});

test("a view's rows are stored by the writer, and rows under a policy are not copied to where it does not hold", async () => {
  const { scene } = await newScene({ exemptFromPolicies: true });
  const opened = await scene.open(["orders"]);
  await sql(`CREATE VIEW ${opened.branch.name}.orders AS SELECT 1 AS id`);
  await sql("SHOW HISTORY");
  const sealed = await scene.seal(opened);
  const reading = (await sql("SHOW HISTORY")).filter(([text]) => text?.includes("AS SELECT * FROM"));
  expect(reading.map(([, , , role]) => role)).toEqual(["LOADER"]);
  await sql(`ALTER TABLE shop.${sealed.change.version.id}.orders ADD ROW ACCESS POLICY by_region ON (id)`);
  expect(await scene.run(scene.publishing(sealed))).toMatchObject({
    reason: expect.stringContaining("that the live one lacks"),
  });
  await scene.expectLive({ orders: [] });
});

test("swaps that a crash cut short are finished, and those that Snowflake refuses are put back", async () => {
  const { adapter, scene, through } = await newScene({ publishBy: "swap" });
  const publishing = async (id: number) => ({
    ...scene.publishing(await scene.stage({ orders: [id], users: [id] })),
    atomic: false,
  });
  const failingAtUsers = (fail: () => Promise<never>) =>
    through({
      replace: (live, source, call) => (live.name === "users" ? fail() : adapter.replace(live, source, call)),
    });
  const first = await publishing(1);
  expect(await scene.run({ ...first, atomic: undefined })).toMatchObject({
    reason: expect.stringContaining("atomic: false"),
  });
  expect(await failingAtUsers(away).apply(first, WATCH)).toMatchObject({ kind: "unknown" });
  await scene.expectLive({ orders: [1], users: [] });
  expect(await scene.store.resolve(first)).toMatchObject({ kind: "applied" });
  await scene.expectLive({ orders: [1], users: [1] });

  const second = await publishing(2);
  const refusing = failingAtUsers(() => Promise.reject(new StatementFailed("no")));
  expect([await refusing.apply(second, WATCH), await scene.store.resolve(second)]).toMatchObject([
    { kind: "refused" },
    { kind: "refused" },
  ]);
  await scene.expectLive({ orders: [1], users: [1] });
});

test("a swap that a stalled process sends after a rollback changes nothing", async () => {
  const { scene, through } = await newScene({ publishBy: "swap" });
  await scene.publish({ orders: [1] });
  const sealed = await scene.stage({ orders: [2] });
  const operation = scene.publishing(sealed);
  const account = new Account(settings({ publishBy: "swap" }));
  const run = account.run.bind(account);
  account.run = async (text, call) => {
    if (text.includes(" SWAP WITH ")) {
      expect(await scene.store.resolve(operation)).toMatchObject({ kind: "applied" });
      await scene.rollBack({ ...sealed, operation, receipt: {} });
    }
    return run(text, call);
  };
  const stalled = through({ replace: (live, source, call) => swapIn(account, live, source, call) });
  expect(await stalled.apply(operation, WATCH)).toMatchObject({
    cause: expect.stringContaining("Another process"),
  });
  await scene.expectLive({ orders: [1] });
  expect(await scene.store.resolve(operation)).toMatchObject({ kind: "applied" });
});

test("a database's future grants reach no branch and no version", async () => {
  const { scene } = await newScene({ reviewerRole: "reviewer" });
  await sql("GRANT USAGE ON FUTURE SCHEMAS IN DATABASE shop TO ROLE analyst");
  await sql("GRANT INSERT ON FUTURE TABLES IN DATABASE shop TO ROLE loader");
  const { branch, change } = await scene.stage({ orders: [1] });
  const grants = async (object: string) =>
    (await sql(`SHOW GRANTS ON ${object}`)).map(([privilege, , role]) => `${privilege} ${role}`);
  expect(await grants(`SCHEMA shop.${branch.name}`)).not.toContain("USAGE ANALYST");
  expect(await grants(`SCHEMA shop.${change.version.id}`)).toEqual([
    "OWNERSHIP TIDEGATE",
    "USAGE LOADER",
    "USAGE REVIEWER",
  ]);
  expect(await grants(`TABLE shop.${change.version.id}.orders`)).toEqual([
    "OWNERSHIP TIDEGATE",
    "SELECT LOADER",
    "SELECT REVIEWER",
  ]);
});
