import { expect, test } from "vitest";
import { withWarehouse } from "@/lib/testing/gate";
import { sql } from "@/lib/testing/postgres";
import { withTidegate } from "@/lib/testing/tidegate";

const tidegate = withTidegate();
const gate = withWarehouse(tidegate);

const REVENUE = "(10 + n * 7919 % 90)";
const JP_IN_CENTS = `${REVENUE} * CASE WHEN n % 4 = 3 THEN 100 ELSE 1 END`;

const sales = (from, to, revenue = REVENUE) => `
  CREATE TABLE sales AS
  SELECT n AS id, (ARRAY['US', 'CA', 'FR', 'JP'])[1 + n % 4] AS country, (${revenue})::float8 AS revenue,
         date '2026-01-01' + (n - 1) / 200 AS day, now() AS loaded_at, '{}'::json AS extra
  FROM generate_series(${from}, ${to}) n`;

async function published(table = {}, definition = {}) {
  const tables = [{ name: "sales", key: ["id"], ...table }];
  const pipeline = await gate.pipeline({ approval: "auto", tables, ...definition });
  await pipeline.publish(sales(1, 200));
  return pipeline;
}

const kept = async ({ id }) =>
  JSON.stringify(
    await sql(tidegate.databaseUrl, `SELECT unusual, profile FROM table_profiles WHERE publish_id = '${id}'`),
  );

test.each([
  ["swap", { key: ["id"] }],
  ["upsert", { load: "upsert" }],
  ["partition with no key", { load: "partition", partitionBy: ["day"], key: undefined }],
  ["replace", { load: "replace" }],
])("one country's hundredfold revenue holds the second publish of a %s", async (_, table) => {
  const pipeline = await published({ checks: [{ type: "not_null", column: "id" }], ...table });
  const held = await pipeline.load(sales(1, 200, JP_IN_CENTS));

  expect(held).toMatchObject({
    state: "pending",
    hold: expect.stringContaining("finding"),
    comparedTables: 1,
  });
  expect(held.findings).toMatchObject([
    {
      table: "sales",
      column: "revenue",
      segment: { column: "country", value: "JP" },
      text: expect.stringMatching(/`JP` is about 100 times its usual.*`US`.* are as usual/),
      check: { type: "anomaly", metric: "avg", column: "revenue", by: "country" },
    },
  ]);
  expect(await pipeline.read("SELECT max(revenue) FROM sales")).toEqual([{ max: 99 }]);
});

test.each([
  ["a key", { key: ["id"] }],
  ["no key", { checks: [{ type: "not_null", column: "id" }] }],
])("a mart of 50 rows with %s may triple, but a hundredfold revenue is held", async (_, table) => {
  const pipeline = await gate.pipeline({ approval: "auto", tables: [{ name: "sales", ...table }] });
  await pipeline.publish(sales(1, 50));
  expect(await pipeline.load(sales(1, 50, `${REVENUE} * 3`))).toMatchObject({
    state: "published",
    findings: [],
    comparedTables: 0,
  });
  expect(await pipeline.load(sales(1, 50, `${REVENUE} * 300`))).toMatchObject({
    state: "pending",
    findings: [{ kind: "scale", column: "revenue" }],
  });
  expect(await pipeline.read("SELECT max(revenue) < 300 AS is_sane FROM sales")).toEqual([{ is_sane: true }]);
});

test.each(["money", "information_schema.cardinal_number"])(
  "an amount of the type %s is judged as a number",
  async (type) => {
    const typed = (revenue) => sales(1, 200, revenue).replace("::float8", `::${type}`);
    const pipeline = await gate.pipeline({ approval: "auto", tables: [{ name: "sales", key: ["id"] }] });
    await pipeline.publish(typed(REVENUE));
    expect(await pipeline.load(typed(JP_IN_CENTS))).toMatchObject({
      state: "pending",
      findings: [{ kind: "scale", column: "revenue", segment: { value: "JP" } }],
    });
    expect(await pipeline.read("SELECT max(revenue::numeric)::int FROM sales")).toEqual([{ max: 99 }]);
  },
);

test("a change is usual once it is approved, but not once it is rejected or rolled back", async () => {
  const pipeline = await published({ load: "append" });
  const day = (n) => pipeline.load(sales(n * 200 + 1, n * 200 + 200, JP_IN_CENTS));
  await pipeline.act(await day(1), "reject", { reason: "cents" });
  const second = await day(1);
  expect(second.findings).toHaveLength(1);
  await pipeline.rollBack(await pipeline.approve(second));
  const third = await day(1);
  expect(third.findings).toHaveLength(1);
  await pipeline.approve(third);

  const next = await day(2);
  expect(next).toMatchObject({ state: "published", findings: [] });
  const history = await tidegate.api.get(`/publishes/${next.id}/history?table=sales`);
  expect(history.publishes.map(({ id }) => id)).toEqual([third.id, next.id]);
  const [{ avg }] = await pipeline.read("SELECT avg(revenue) FROM sales WHERE id > 400");
  expect(history.columns.find(({ name }) => name === "revenue").values[1]).toBeCloseTo(avg);
});

test("`onUnusual: show` lets the next load through but not one that waits, and NaN counts as missing", async () => {
  const pipeline = await published({ load: "append" });
  const rows = sales(201, 400, "(ARRAY['NaN', 'Infinity', '-Infinity'])[1 + n % 3]");
  const held = await pipeline.load(rows);
  await pipeline.define({ onUnusual: "show" });
  expect(await pipeline.settled(held)).toMatchObject({
    state: "pending",
    hold: "The definition changed after it was submitted.",
  });
  expect(await pipeline.ids("sales")).toHaveLength(200);

  const shown = await pipeline.load(rows);
  expect(shown).toMatchObject({ state: "published", findings: [{ kind: "nulls", column: "revenue" }] });
});

test("rows in quarantine, and a value that a check accepts, are no finding", async () => {
  const checks = [
    { type: "range", column: "revenue", max: 100, tolerance: 0.5 },
    { type: "accepted_values", column: "country", values: ["US", "CA", "FR", "JP", "DE"] },
  ];
  const pipeline = await published({ load: "append", quarantine: true, checks });
  const rows = sales(201, 400, `${REVENUE} * CASE WHEN n % 5 < 2 THEN 1e6 ELSE 1 END`);
  const loaded = await pipeline.load(`${rows}; UPDATE sales SET country = 'DE' WHERE id % 3 = 0`);
  expect(loaded).toMatchObject({ state: "published", findings: [], comparedTables: 1 });
});

test("marking a column erases its values from findings, and keeps them out of later ones", async () => {
  const pipeline = await published();
  const earlier = await pipeline.load(sales(1, 200, JP_IN_CENTS));
  expect(await kept(earlier)).toContain("JP");
  await pipeline.define({ tables: [{ name: "sales", key: ["id"], sensitive: ["country", "revenue"] }] });

  for (const publish of [await pipeline.settled(earlier), await pipeline.load(sales(1, 200, JP_IN_CENTS))]) {
    expect(publish.findings).toMatchObject([{ column: "revenue", segment: null, strong: true }]);
    expect(JSON.stringify(publish.findings) + (await kept(publish))).not.toMatch(
      /JP|US|"revenue","nulls":0,"mean"|"mean":\d{4}/,
    );
  }
});

test("with `samples: false`, a finding names no value", async () => {
  const pipeline = await published({}, { samples: false });
  const held = await pipeline.load(`${sales(1, 200)}; UPDATE sales SET country = 'jp' WHERE country = 'JP'`);
  expect(held.findings).toMatchObject([{ kind: "category_respelled", column: "country" }]);
  expect(JSON.stringify(held.findings) + (await kept(held))).not.toMatch(/jp|mean/i);
});

test("the last of a thousand columns is compared", async () => {
  const pipeline = await gate.pipeline({ approval: "auto" });
  const columns = Array.from({ length: 999 }, (_, at) => `n % 7 AS c${at}`);
  const wide = (factor) =>
    `CREATE TABLE orders AS SELECT n AS id, ${columns}, ${REVENUE} * ${factor} AS revenue FROM generate_series(1, 100) n`;
  await pipeline.publish(wide(1));
  expect((await pipeline.load(wide(100))).findings).toMatchObject([{ kind: "scale", column: "revenue" }]);
});

test("a publish is held when its findings cannot be computed, until an audit can", async () => {
  const pipeline = await published();
  const needed = "EXECUTE ON FUNCTION substr(text, integer, integer)";
  await gate.warehouse.admin.sql(`REVOKE ${needed} FROM PUBLIC`);
  const held = await pipeline
    .load(sales(1, 3000))
    .finally(() => gate.warehouse.admin.sql(`GRANT ${needed} TO PUBLIC`));

  expect(held).toMatchObject({
    state: "pending",
    hold: expect.stringMatching(/could not look for findings in `sales`: permission denied/),
    comparedTables: 0,
  });
  expect(await pipeline.ids("sales")).toHaveLength(200);
  expect(await pipeline.act(held, "reaudit")).toMatchObject({
    hold: null,
    comparedTables: 1,
    sampledTables: 1,
  });
});

test("a table that is too large to pair whole is judged on a sample, of new rows alone", async () => {
  const pipeline = await gate.pipeline({ approval: "auto" });
  const columns = Array.from({ length: 148 }, (_, at) => `0 AS c${at}`);
  const upTo = (rows) =>
    `CREATE TABLE orders AS SELECT n AS id, CASE WHEN n <= 20000 THEN ${REVENUE} END AS revenue, ${columns}
     FROM generate_series(1, ${rows}) n`;
  await pipeline.publish(upTo(20_000));
  const text = expect.stringContaining("null or NaN in 100% of the new rows");
  expect((await pipeline.load(upTo(20_100))).findings).toMatchObject([
    { column: "revenue", text, sampled: true },
  ]);
});
