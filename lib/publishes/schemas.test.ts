import { expect, test } from "vitest";
import type { PublishView } from "@/lib/model/publishes/publish";
import { newId } from "@/lib/platform/ids";
import { type TestPipeline, withWarehouse } from "@/lib/testing/gate";
import { connect, sql } from "@/lib/testing/postgres";
import { withTidegate } from "@/lib/testing/tidegate";
import { checkNow } from "@/lib/upkeep/hygiene/background";
import { sweepTarget } from "@/lib/upkeep/hygiene/sweep";

const tidegate = withTidegate();
const gate = withWarehouse(tidegate);
const schema = (stem: string): string => `${stem}_${newId()}`;

/** Opens a publish, and makes each `schema.table` on its branch from a query. */
async function write(pipeline: TestPipeline, tables: Record<string, string>): Promise<PublishView> {
  const publish = await pipeline.open();
  const statements = Object.entries(tables).map(
    ([table, query]) => `CREATE TABLE ${table.replace(/^\w+/, (live) => publish.branches[live])} AS ${query}`,
  );
  await pipeline.write(publish, statements.join(";"));
  return publish;
}

const load = async (pipeline: TestPipeline, tables: Record<string, string>) =>
  pipeline.act(await write(pipeline, tables), "submit");

test("three schemas go live and roll back at once, and their checks read the version", async () => {
  const [core, logs, marts] = ["core", "logs", "marts"].map(schema);
  const pipeline = await gate.pipeline({
    target: core,
    tables: [
      { name: "orders", key: ["id"] },
      { name: "totals", schema: logs, key: ["id"], load: "upsert" },
      {
        name: "orders",
        schema: marts,
        sensitive: ["email"],
        checks: [
          { type: "relationships", name: "parent", column: "id", to: `${core}.orders`, field: "id" },
          { type: "expression", name: "own", sql: "orders.email <> ''" },
          {
            type: "sql",
            name: "across",
            query: `SELECT email FROM orders WHERE (n, n) NOT IN (
              SELECT orders.n, totals.n FROM ${core}.orders, "${logs}".totals) AND '${core}.orders' <> ''`,
          },
        ],
      },
    ],
  });
  const version = (n: number, inMarts = n) => ({
    [`${core}.orders`]: `SELECT ${n} AS id, ${n} AS n`,
    [`${logs}.totals`]: `SELECT 1 AS id, ${n} AS n`,
    [`${marts}.orders`]: `SELECT ${inMarts} AS id, ${inMarts} AS n, text 'a@example.com' AS email`,
  });
  const first = await load(pipeline, version(1));
  expect(first.results.filter(({ blocks }) => blocks)).toEqual([]);
  expect(first).toMatchObject({ schemas: [core, logs, marts], branches: { [core]: first.branch } });
  expect(first.tables.map(({ name, dataset }) => [name, dataset.name.replace(/^\w+\./, "")])).toEqual([
    [`${logs}.totals`, `${logs}.totals`],
    [`${marts}.orders`, `${marts}.orders`],
    ["orders", `${core}.orders`],
  ]);
  expect((await pipeline.approve(first)).verdict).toContain(`\`${core}\`, \`${logs}\` and \`${marts}\``);

  const seen: string[] = [];
  let isReading = true;
  const client = await connect(gate.warehouse.writer.url);
  const reader = (async () => {
    const reads = Object.keys(version(0)).map((table) => `SELECT max(n) AS n FROM ${table}`);
    while (isReading) {
      const replies = await client.query(`BEGIN; ${reads.reverse().join(";")}; COMMIT`);
      const now = replies.flatMap(({ rows }) => rows.map(({ n }) => n)).join();
      if (now !== seen.at(-1)) seen.push(now);
      await new Promise((resolve) => setTimeout(resolve, 5));
    }
  })();
  try {
    // Its rows in marts agree with what is live, and not with the rest of its version.
    const blocked = await load(pipeline, version(2, 1));
    const failures = blocked.results.filter(({ blocks }) => blocks);
    expect(failures.map(({ table, name, status }) => [table, name, status])).toEqual([
      [`${marts}.orders`, "parent", "fail"],
      [`${marts}.orders`, "across", "fail"],
    ]);
    expect(JSON.stringify(failures)).not.toContain("a@example.com");

    const second = await pipeline.approve(await load(pipeline, version(2)));
    await expect.poll(() => seen.length).toBe(2);
    expect((await pipeline.rollBack(second)).state).toBe("rolled_back");
    await expect.poll(() => seen.length).toBe(3);
  } finally {
    isReading = false;
    await reader.finally(() => client.end());
  }
  expect(seen).toEqual(["1,1,1", "2,2,2", "1,1,1"]);

  await gate.warehouse.admin.sql(
    `CREATE OR REPLACE VIEW ${marts}.orders AS SELECT 9 AS id, 9 AS n, text '' AS email`,
  );
  await checkNow();
  await expect
    .poll(async () => (await tidegate.api.get(`/pipelines/${pipeline.name}/bypasses`)).items)
    .toMatchObject([{ table: `${marts}.orders` }]);
});

test("pipelines with different targets meet only where they share a table", async () => {
  const [core, marts, guestName] = ["core", "marts", "guest"].map(schema);
  const table = (name: string, more = {}) => ({ name, key: ["id"], ...more });
  const owner = await gate.pipeline({
    target: core,
    tables: [table("orders"), table("revenue", { schema: marts, sharedWith: [guestName] })],
  });
  const neighbour = await gate.pipeline({ target: marts, approval: "auto", tables: [table("orders")] });
  await expect(gate.pipeline({ target: marts, tables: [table("revenue")] })).rejects.toThrow(
    `belongs to the pipeline \`${owner.name}\``,
  );
  const guest = await gate.pipeline({ name: guestName, target: marts, tables: [table("revenue")] });
  const both = (id: number) => ({
    [`${core}.orders`]: `SELECT ${id} AS id`,
    [`${marts}.revenue`]: `SELECT ${id} AS id`,
  });

  const first = await load(owner, both(1));
  await neighbour.publish("CREATE TABLE orders AS SELECT 7 AS id");
  expect((await owner.approve(first)).state).toBe("published");

  const overtaken = await load(owner, both(3));
  const newer = await guest.publish("CREATE TABLE revenue AS SELECT 2 AS id", "refill");
  expect(await owner.settled(overtaken)).toMatchObject({
    state: "stale",
    reason: expect.stringContaining(`\`${marts}.revenue\` changed`),
  });

  await expect(owner.rollBack(first)).rejects.toThrow(/409.*The later publish `refill`/);
  const plan = await tidegate.api.get(`/publishes/${first.id}/rollback-plan`);
  expect(plan.steps.map(({ publish }) => publish.id)).toEqual([newer.id, first.id]);
  await guest.rollBack(newer);
  expect(await guest.ids("revenue")).toEqual([1]);
  await owner.rollBack(first);
  expect([await owner.ids(), await guest.ids("revenue"), await neighbour.ids()]).toEqual([[], [], [7]]);

  const holdMarts = `INSERT INTO operations (id, publish_id, kind, store, target, schemas, tables, request) VALUES
    ('a', '${first.id}', 'publish', 'warehouse', '${core}', '{${marts}}', '{}', '{}'),
    ('b', '${newer.id}', 'publish', 'warehouse', '${marts}', '{}', '{}', '{}')`;
  await expect(sql(tidegate.databaseUrl, holdMarts)).rejects.toThrow("held_schemas_pkey");
});

test("adoption, retention and ejection follow a table from one pipeline's target into another's schemas", async () => {
  const [core, marts, guestName] = ["core", "marts", "guest"].map(schema);
  const both = (id: number) => ({
    [`${core}.t`]: `SELECT ${id} AS id`,
    [`${marts}.t`]: `SELECT ${-id} AS id`,
  });
  for (const [table, query] of Object.entries(both(1))) {
    await gate.warehouse.writer.sql(
      `CREATE SCHEMA ${table.split(".")[0]}; CREATE TABLE ${table} AS ${query}`,
    );
  }
  const table = { name: "t", key: ["id"] };
  const owner = await gate.pipeline({
    target: core,
    approval: "auto",
    tables: [table, { ...table, schema: marts, sharedWith: [guestName] }],
  });
  const retention = { versions: 1, rollbacks: 1 };
  const guest = await gate.pipeline({
    name: guestName,
    target: marts,
    approval: "auto",
    retention,
    tables: [table],
  });
  await tidegate.api.post(`/pipelines/${owner.name}/adopt`, { dryRun: false });
  const guests = await guest.publish("CREATE TABLE t AS SELECT 7 AS id");
  const isReleased = async () => {
    await sweepTarget({ storeName: "warehouse", target: marts }, new AbortController().signal);
    return (await guest.settled(guests)).releasedAt !== null;
  };

  await load(owner, both(2));
  expect(await isReleased()).toBe(false);
  await load(owner, both(3));
  expect(await isReleased()).toBe(true);

  await tidegate.api.post(`/pipelines/${owner.name}/eject`, { dryRun: false });
  expect([await owner.ids("t"), await guest.ids("t")]).toEqual([[3], [-3]]);
  const tables = "SELECT FROM pg_tables WHERE schemaname = ANY($1)";
  expect(await gate.warehouse.admin.sql(tables, [[core, marts]])).toHaveLength(2);
});

test("what cannot be done with several schemas is refused by name", async () => {
  const inMarts = { name: "orders", schema: "marts" };
  await expect(gate.pipeline({ tables: [{ name: "marts.orders" }, inMarts] })).rejects.toThrow(
    "`marts.orders` would be taken for `orders` in the schema `marts`",
  );
  await expect(gate.pipeline({ target: "marts", tables: [{ name: "orders" }, inMarts] })).rejects.toThrow(
    "`orders` is listed twice",
  );
  await tidegate.api.put("/stores/lake", { kind: "external", namespace: "s3://lake" });
  await expect(gate.pipeline({ store: "lake", tables: [inMarts] })).rejects.toThrow("and not to `marts`");

  const pipeline = await gate.pipeline({ tables: [inMarts] });
  await expect(
    tidegate.api.post(`/pipelines/${pipeline.name}/publishes`, { key: "k", branch: "mine" }),
  ).rejects.toThrow("this pipeline has several schemas");
  await pipeline.open();
  await expect(pipeline.define({ schemas: ["logs"] })).rejects.toThrow(/409.*schemas.*1 open attempt/);
});

test("a change of schemas is refused while it would change which table a check reads", async () => {
  const target = schema("core");
  const checking = (table: string) => ({
    tables: [
      {
        name: "orders",
        checks: [{ type: "sql", name: "kept", query: `TABLE ${table} EXCEPT TABLE orders` }],
      },
    ],
  });
  const pipeline = await gate.pipeline({ target, ...checking(`"${target}"."orders"`) });
  await expect(pipeline.define({ schemas: ["marts"] })).rejects.toThrow("which is the live table today");

  await pipeline.define({ schemas: ["marts"], ...checking(`${target}.orders`) });
  await expect(pipeline.define(checking(`${target}.orders`))).rejects.toThrow("it would be the live table");

  await pipeline.define(checking(`${target}.orders_archive`));
  await pipeline.define({ schemas: ["marts"], ...checking(`${target}.orders_archive`) });
});
