import { expect, test } from "vitest";
import { listOf } from "@/lib/testing/oversize";
import { MAX_RESULTS, MAX_TABLES } from "./limits";
import { parseReport } from "./parse";

// Storing this many takes seconds, so they are not sent to a server as in lib/server/limits.test.ts.

const read = (content: unknown) =>
  parseReport([{ label: "It", bytes: Buffer.from(JSON.stringify(content)) }]);
const rules = (count: number, table = "t") => ({
  DataSource: { GlueTable: { TableName: table } },
  RuleResults: listOf(count, () => ({ Result: "PASS" })),
});

test("results are counted over the whole file, and a huge name that they share is cut first", () => {
  const file = (count: number) => [rules(count - 1, "t".repeat(1e6)), rules(1)];
  expect(read(file(MAX_RESULTS)).results).toHaveLength(MAX_RESULTS);
  expect(() => read(file(MAX_RESULTS + 1))).toThrow("limit of 50000 results");
});

test("tables are counted too", () => {
  const file = (count: number) => listOf(count, (at) => rules(1, `t${at}`));
  expect(read(file(MAX_TABLES)).results).toHaveLength(MAX_TABLES);
  expect(() => read(file(MAX_TABLES + 1))).toThrow("limit of 5000 tables");
});
