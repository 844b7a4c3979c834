import { expect, test } from "vitest";
import { withWarehouse } from "@/lib/testing/gate";
import { withTidegate } from "@/lib/testing/tidegate";

const tidegate = withTidegate();
const gate = withWarehouse(tidegate);

const pipelineWith = (...checks) => gate.pipeline({ approval: "auto", tables: [{ name: "orders", checks }] });
const FRESH = { type: "freshness", column: "at", within: "2d" };
const times = (type, ...ages) =>
  `CREATE TABLE orders AS SELECT (now() - age::interval)::${type} AS at FROM unnest('{${ages}}'::text[]) AS age`;

test("a row dated in the future does not make old data fresh", async () => {
  const pipeline = await pipelineWith(FRESH);
  const audited = await pipeline.load(`${times("timestamptz", "40 days")} UNION ALL SELECT '2099-01-01'`);
  await expect(pipeline.ids()).rejects.toThrow(/does not exist/);
  expect(audited.results[0].message).toBe(
    "The newest `at` is 40 d old; the limit is 2d. That leaves out 1 row dated in the future.",
  );
});

test.each([
  ["timestamptz", "-2 minutes", "pass"],
  ["timestamptz", "-1 hour", "fail"],
  ["timestamp", "-13 hours", "pass"],
  ["timestamp", "-15 hours", "fail"],
  ["date", "-13 hours", "pass"],
  ["date", "-2 days", "fail"],
])("a %s that is %s old is taken as a %s", async (type, age, status) => {
  const { results } = await (await pipelineWith(FRESH)).load(times(type, "40 days", age));
  expect(results[0].status).toBe(status);
});

test("a value that is no number never goes live past a bound", async () => {
  await gate.warehouse.admin.sql("CREATE DOMAIN public.weight AS float8");
  const columns = { a: "float8", b: "real", c: "numeric", d: "public.weight", e: "text" };
  const checks = Object.keys(columns).map((column) => ({
    type: "range",
    column,
    min: column === "e" ? "0" : 0,
  }));
  const pipeline = await pipelineWith(...checks);
  const row = (value) => Object.values(columns).map((type) => `'${value}'::${type}`);
  const { results } = await pipeline.load(
    `CREATE TABLE orders (${Object.keys(columns)}) AS VALUES (${row("NaN")}), (${row(1)})`,
  );
  await expect(pipeline.ids()).rejects.toThrow(/does not exist/);
  expect(results.map(({ failedRows }) => failedRows)).toEqual([1, 1, 1, 1, 1]);
});
