import { expect, test } from "vitest";
import { withWarehouse } from "@/lib/testing/gate";
import { withTidegate } from "@/lib/testing/tidegate";

const tidegate = withTidegate();
const gate = withWarehouse(tidegate);

const table = (columns, row) => `CREATE TABLE orders (${columns}); INSERT INTO orders VALUES (${row})`;
const blockers = ({ results }) => results.filter(({ blocks }) => blocks).map(({ message }) => message);

test("a wider type goes live under `additive`, and one that loses values does not", async () => {
  const pipeline = await gate.pipeline({ approval: "auto" });
  await pipeline.publish(table("id integer, code varchar(10)", "1, 'a'"));
  await pipeline.publish(table("id bigint, code varchar(20)", "9007199254740993, 'longer than ten'"));
  const lossy = await pipeline.load(table("id float8, code varchar(20)", "1, 'a'"));
  expect(blockers(lossy)).toEqual([expect.stringContaining("from bigint to double precision")]);
  expect(await pipeline.read("SELECT id::text, code FROM orders")).toEqual([
    { id: "9007199254740993", code: "longer than ten" },
  ]);
});

test.each([
  ["additive", "NULL", "gains nulls"],
  ["strict", "1", "from integer to bigint"],
])("under `%s`, a wider NOT NULL column that holds %s is blocked", async (schemaChanges, value, fault) => {
  const pipeline = await gate.pipeline({ approval: "auto", schemaChanges });
  await pipeline.publish(table("id int, total int NOT NULL", "1, 1"));
  const changed = await pipeline.load(table("id int, total bigint", `2, ${value}`));
  expect(blockers(changed)).toEqual([expect.stringContaining(fault)]);
  expect(await pipeline.ids()).toEqual([1]);
});
