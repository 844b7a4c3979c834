import { expect, test } from "vitest";
import { orders, withWarehouse } from "@/lib/testing/gate";
import { withTidegate } from "@/lib/testing/tidegate";

const tidegate = withTidegate();
const gate = withWarehouse(tidegate);

const DIRTY = `
  CREATE TABLE "Order ""Lines""" AS SELECT * FROM (VALUES
    (1, 'new',      5.0,  1,    now() - interval '30 hours'),
    (2, 'it''s ok', 0.0,  2,    now() - interval '40 hours'),
    (2, 'lost',     -1.5, 9,    NULL),
    (2, NULL,       NULL, NULL, NULL),
    (NULL, 'a\\b',  99.0, 9,    NULL)
  ) AS given ("Line Id", "the 'status'", price, customer, at);
  CREATE VIEW "Dim Customers" AS SELECT unnest(ARRAY[1, 2, NULL]) AS "Id"`;

async function audit(checks, sql = DIRTY, table = {}) {
  const pipeline = await gate.pipeline({
    checkTimeout: "20s",
    tables: [{ name: 'Order "Lines"', checks, ...table }],
  });
  return pipeline.load(sql);
}
const outcomes = ({ results }) => results.map(({ status, failedRows }) => `${status} ${failedRows ?? "-"}`);

test("every type of check counts its failing rows exactly, whatever the names hold", async () => {
  const cases = [
    [{ type: "not_null", column: "Line Id" }, "fail 1"],
    [{ type: "unique", column: "Line Id" }, "fail 2"],
    [{ type: "unique", column: "price" }, "pass 0"],
    [{ type: "accepted_values", column: "the 'status'", values: ["new", "it's ok", "a\\b"] }, "fail 1"],
    [{ type: "accepted_values", column: "the 'status'", values: [1, true] }, "fail 4"],
    [{ type: "accepted_values", column: "the 'status'", values: ["new", "New", "x", "lost"] }, "fail 2"],
    [{ type: "accepted_values", column: "customer", values: [1, 2, 9] }, "pass 0"],
    [{ type: "relationships", column: "customer", to: "Dim Customers", field: "Id" }, "fail 2"],
    [{ type: "range", column: "price", min: 0 }, "fail 1"],
    [{ type: "range", column: "price", min: -1, max: 5 }, "fail 2"],
    [{ type: "range", column: "customer", min: 1.5 }, "fail 1"],
    [{ type: "range", column: "at", min: "2020-01-01" }, "pass 0"],
    [{ type: "range", column: "price", min: 0, tolerance: 0.2 }, "pass 1"],
    [{ type: "range", column: "price", min: 0, tolerance: 0.19 }, "fail 1"],
    [{ type: "range", column: "price", min: 0, severity: "warn" }, "warn 1"],
    [{ type: "expression", sql: "price > 0 -- free is a mistake" }, "fail 2"],
    [{ type: "expression", sql: `customer <= (SELECT max("Id") FROM "Dim Customers")` }, "fail 2"],
    [{ type: "freshness", column: "at", within: "24h" }, "fail -"],
    [{ type: "freshness", column: "at", within: "2d" }, "pass -"],
    [
      { type: "sql", query: `SELECT price, price FROM "Order ""Lines""" WHERE price > 1; -- too dear` },
      "fail 2",
    ],
    [{ type: "sql", query: "SELECT ';' WHERE false" }, "pass 0"],
  ];
  const audited = await audit(cases.map(([check]) => check));
  expect(outcomes(audited)).toEqual(cases.map(([, outcome]) => outcome));
  expect(new Set(audited.results.map(({ name }) => name)).size).toBe(cases.length);
  expect(audited.results[3].sample).toEqual({
    columns: ["Line Id", "the 'status'", "price", "customer", "at"],
    rows: [["2", "lost", "-1.5", "9", null]],
  });
  expect(audited.results[1].sample.rows.map(([id]) => id)).toEqual(["2", "2", "2"]);
});

test("a key of several columns is unique as a whole, and no part of it is null", async () => {
  const sql = `CREATE TABLE "Order ""Lines""" AS VALUES (1, 1), (1, 2), (1, 2), (1, 2), (2, NULL), (2, NULL)`;
  expect(outcomes(await audit([], sql, { key: ["column1", "column2"] }))).toEqual([
    "pass 0",
    "fail 2",
    "fail 2",
  ]);
});

test("values that are equal but written differently are repeats, alone or in a key", async () => {
  // Two spellings of one value, and another value.
  const types = {
    numeric: ["1.0", "1.00", "2"],
    float8: ["0", "-0", "NaN"],
    bpchar: ["a", "a ", "b"],
    "text COLLATE public.caseless": ["a", "A", "b"],
    timestamptz: ["2026-01-01 12:00Z", "2026-01-01 13:00+01", "2026-01-02"],
    uuid: ["a".repeat(32), "A".repeat(32), "b".repeat(32)],
    jsonb: ['{"a":1}', '{"a": 1.0}', "{}"],
    money: ["1", "1.00", "2"],
  };
  await gate.warehouse.admin.sql(
    "CREATE COLLATION public.caseless (provider = icu, locale = 'und-u-ks-level2', deterministic = false)",
  );
  const columns = Object.keys(types).map((type, at) => `c${at} ${type}`);
  const rows = [0, 1, 2].map(
    (row) => `(${row}, true, ${Object.values(types).map((values) => `'${values[row]}'`)})`,
  );
  const checks = columns.flatMap((_, at) => [
    { type: "unique", column: `c${at}` },
    { type: "unique", columns: [`c${at}`, "same"] },
    { type: "unique", column: `c${at}`, where: "n > 0" },
    { type: "unique", columns: [`c${at}`, "n"] },
  ]);
  const table = `"Order ""Lines"""`;
  const audited = await audit(
    checks,
    `CREATE TABLE ${table} (n int, same bool, ${columns}); INSERT INTO ${table} VALUES ${rows}`,
  );
  expect(outcomes(audited)).toEqual(columns.flatMap(() => ["fail 1", "fail 1", "pass 0", "pass 0"]));
});

test("a check that cannot run blocks, and the others still get their true results", async () => {
  const audited = await audit([
    { type: "not_null", column: "line id" },
    { type: "expression", sql: "1 / price > 0" },
    { type: "expression", sql: "true)), count(*) FILTER (WHERE (false" },
    { type: "sql", query: "SELECT * FROM nowhere" },
    { type: "not_null", column: "price" },
    { type: "range", column: "price", max: 100 },
  ]);
  expect([audited.state, outcomes(audited)]).toEqual([
    "blocked",
    ["error -", "error -", "error -", "error -", "fail 1", "pass 0"],
  ]);
  expect(audited.results[0].message).toContain("no column `line id`, but it has `Line Id`");
  expect(audited.results[1].message).toContain("division by zero");
});

test("a definition's SQL cannot write, run a second statement or outlast its limit", async () => {
  await gate.warehouse.writer.sql(`
    CREATE SCHEMA bait; CREATE TABLE bait.rows AS SELECT 1 AS id;
    CREATE FUNCTION bait.wipe() RETURNS int LANGUAGE sql AS 'DELETE FROM bait.rows RETURNING id'`);
  const queries = [
    "SELECT bait.wipe() AS id ORDER BY 1",
    "WITH gone AS (DELETE FROM bait.rows RETURNING id) SELECT * FROM gone",
    "SELECT 1) AS a; COMMIT; DELETE FROM bait.rows; SELECT count(*) FROM (SELECT 1",
    "SELECT 1 WHERE pg_sleep(60) IS NULL",
  ];
  const checks = queries.map((query) => ({ type: "sql", query }));
  const pipeline = await gate.pipeline({
    approval: "auto",
    checkTimeout: "3s",
    tables: [{ name: "orders", checks }],
  });
  const audited = await pipeline.load(orders(1));
  expect([audited.state, outcomes(audited)]).toEqual(["blocked", Array(4).fill("error -")]);
  expect(audited.results[3].message).toContain("time limit of 3 s");
  expect(await gate.warehouse.writer.sql("SELECT id FROM bait.rows")).toEqual([{ id: 1 }]);
  await expect(pipeline.ids()).rejects.toThrow(/does not exist/);
});

test("a drop in rows is measured against the live table", async () => {
  const checks = [{ type: "row_count_change", maxDrop: 0.2 }];
  const pipeline = await gate.pipeline({ approval: "auto", tables: [{ name: "orders", checks }] });
  await pipeline.publish(orders(1, 2, 3, 4, 5));
  await pipeline.publish(orders(1, 2, 3, 4));
  const audited = await pipeline.load(orders(1, 2, 3));
  expect(audited.results).toMatchObject([
    { status: "fail", message: "From 4 rows to 3, down 25%; the limit is 20%." },
  ]);
  expect(await pipeline.ids()).toEqual([1, 2, 3, 4]);
});
