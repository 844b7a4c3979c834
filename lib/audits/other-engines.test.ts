import { beforeAll, expect, test } from "vitest";
import { parse } from "yaml";
import { inDialect } from "@/lib/sql/portable";
import { dialect as postgres } from "@/lib/stores/postgres/dialect";
import type { Observed } from "@/lib/testing/parity/observe";
import { observePostgres } from "@/lib/testing/parity/suite";
import { importDefinitions } from "./importers/import";

// An engine that lacks much of the standard, and reads "price" as text. Postgres does its work, behind a guard.

const isSame = (one, other) => `coalesce(${one} = ${other}, ${one} IS NULL AND ${other} IS NULL)`;
const narrow = {
  ...postgres,
  identifier: (name) => `\`${name}\``,
  types: { ...postgres.types, text: "text", double: "float8" },
  aggregate(name, value, condition) {
    const kept = `CASE WHEN ${condition} THEN ${value === "*" ? 1 : value} END`;
    return postgres.aggregate(name, condition ? kept : value);
  },
  isSame,
  isDifferent: (one, other) => `NOT ${isSame(one, other)}`,
  fullJoin: (one, other, on) => `${one} FULL OUTER JOIN ${other} ON ${on}`,
  union: (one, other) => `${one} UNION DISTINCT ${other}`,
  asText: (value, type) => postgres.asText(value, type).replaceAll('"', "`"),
  fingerprint: undefined,
};

const LACKED = /"|\bFILTER\b|DISTINCT FROM|IS NOT TRUE|FULL JOIN|UNION\s+SELECT|double precision|varchar/i;
const CONSTANT = /'[^']*'/g;
const lacks = (sql) => LACKED.test(sql.replace(CONSTANT, ""));

const sent = [];
const behindGuard = ({ engine, ...subject }) => ({
  ...subject,
  engine: {
    dialect: narrow,
    table: (name) => engine.table(name).replaceAll('"', "`"),
    query(sql, limits) {
      sent.push(sql);
      return engine.query(sql.replaceAll("`", '"'), limits);
    },
  },
});

let usual: Observed;
let other: Observed;
beforeAll(async () => {
  usual = await observePostgres();
  other = await observePostgres(behindGuard);
});

test("an engine with little of the standard gives the same audit and the same diff", () => {
  expect(other.results, other.errors.join("\n")).toEqual(usual.results);
  expect(other.diffs).toEqual(usual.diffs);
});

test("nothing that its dialect lacks reaches it", () => {
  expect(sent.length).toBeGreaterThan(50);
  expect(sent.filter(lacks)).toEqual([]);
});

const expectation = (type, kwargs) => ({ name: "t", expectations: [{ type, kwargs }] });
const contract = (keys, object) => ({
  kind: "DataContract",
  apiVersion: "v3.1.0",
  schema: [{ name: "t", properties: [{ name: "Unit price", ...keys }], ...object }],
});
const quality = (rule) => contract({ quality: [rule] });

test.each([
  expectation("expect_column_values_to_not_be_in_set", { column: "Unit price", value_set: ["it's"] }),
  expectation("expect_column_values_to_not_be_null", {
    column: "a",
    row_condition: 'col("Unit price") != 1',
    condition_parser: "pandas",
  }),
  contract({ logicalTypeOptions: { multipleOf: 5 } }),
  contract({}, { relationships: [{ from: ["t.Unit price", "t.b"], to: ["u.a", "u.b"] }] }),
  quality({ metric: "nullValues", mustBeLessThan: 5 }),
  quality({ metric: "missingValues", arguments: { missingValues: ["N/A"] }, mustBe: 0 }),
  quality({ query: "SELECT max({property}) FROM {object}", mustBe: 0 }),
  { models: [{ name: "t", columns: [{ name: '"Unit price"', tests: ["dbt_utils.not_empty_string"] }] }] },
])("an imported check names its column as that engine does: %#", (source) => {
  const { text } = importDefinitions([{ label: "f", bytes: Buffer.from(JSON.stringify(source)) }]);
  const [{ sql, query, where }] = parse(text).tables[0].checks;
  const written = inDialect(narrow, sql ?? query ?? where);
  expect(written).toContain("`Unit price`");
  expect(lacks(written), written).toBe(false);
});
