import { expect, test } from "vitest";
import { LogicalType } from "@/lib/model/pipelines/columns";
import { valueType } from "@/lib/stores/lake/engines/types";
import { withWarehouse } from "@/lib/testing/gate";
import { withTidegate } from "@/lib/testing/tidegate";
import { isOfType } from "./contract";

const tidegate = withTidegate();
const gate = withWarehouse(tidegate);

const COLUMNS = [
  { name: "id", type: "integer" },
  { name: "total", type: "number" },
];
const pipelineWith = (table, definition = {}) =>
  gate.pipeline({ approval: "auto", ...definition, tables: [{ name: "orders", ...table }] });
const blockers = ({ results }) => results.filter(({ blocks }) => blocks).map(({ message }) => message);

test.each(["swap", "append"])("a missing column or a wrong type blocks even a first %s", async (load) => {
  const pipeline = await pipelineWith({ load, columns: COLUMNS }, { schemaChanges: "any" });
  const wrong = await pipeline.load(`CREATE TABLE orders AS SELECT '1'::text AS id, 2 AS "Total"`);
  await expect(pipeline.ids()).rejects.toThrow(/does not exist/);
  expect(blockers(wrong)).toEqual([
    "Column `id` is text, and `columns` says integer.",
    "Column `total` is missing, but there is a `Total`.",
  ]);
  await pipeline.publish("CREATE TABLE orders AS SELECT 1 AS id, 2.5 AS total, true AS unlisted");
  expect(await pipeline.ids()).toEqual([1]);
});

test("each type of Postgres has its logical types and no others, be it a domain, an enum or a row", async () => {
  await gate.warehouse.admin.sql(`
    CREATE DOMAIN public."Count" AS int; CREATE DOMAIN public.stock AS public."Count";
    CREATE DOMAIN public.code AS varchar(3); CREATE TYPE public.mood AS ENUM ('ok'); CREATE TYPE public.pair AS (a int)`);
  const types = {
    "numeric(9,0)": "integer number",
    "numeric(9,2)": "number",
    float8: "number",
    stock: "integer number",
    'code COLLATE "C"': "string",
    mood: "string",
    uuid: "string",
    inet: "string",
    bool: "boolean",
    date: "date",
    "timestamptz(3)": "timestamp",
    timetz: "time",
    bytea: "binary",
    "mood[]": "array",
    pair: "object",
    jsonb: "array object",
    interval: "",
  };
  const cells = Object.keys(types).flatMap((held) =>
    LogicalType.options.map((type) => ({ held, type, name: `${held.replaceAll('"', "")} ${type}` })),
  );
  const pipeline = await pipelineWith({ columns: cells.map(({ name, type }) => ({ name, type })) });
  const { results } = await pipeline.load(
    `CREATE TABLE orders (${cells.map(({ name, held }) => `"${name}" ${held}`)})`,
  );
  const met = cells.filter(({ name }) => results.find(({ column }) => column === name).status === "pass");
  const typesOf = (held) => met.flatMap((cell) => (cell.held === held ? cell.type : [])).join(" ");
  expect(Object.fromEntries(Object.keys(types).map((held) => [held, typesOf(held)]))).toEqual(types);
});

test.each([
  ["ubigint", "integer number"],
  ["decimal(38,0)", "integer number"],
  ["float", "number"],
  ["varchar", "string"],
  ["timestamp_ns", "timestamp"],
  ["timestamp with time zone", "timestamp"],
  ["blob", "binary"],
  ['struct("a" date[])', "object"],
  ['struct("a" date)[]', "array"],
])("a lake's %s is: %s", (held, types) => {
  expect(LogicalType.options.filter((type) => isOfType(valueType(held), type)).join(" ")).toBe(types);
});

test("columns are refused where Tidegate cannot see them, and so is one that is listed twice", async () => {
  await tidegate.api.put("/stores/elsewhere", { kind: "external" });
  await expect(pipelineWith({ columns: COLUMNS }, { store: "elsewhere" })).rejects.toThrow(
    /cannot see the columns of `orders`/,
  );
  await expect(pipelineWith({ columns: [...COLUMNS, { name: "id" }] })).rejects.toThrow(
    /`id` is listed twice/,
  );
});
