import fc from "fast-check";
import { expect, test } from "vitest";
import type { Comparison } from "@/lib/model/audits/diffs";
import { loadStore } from "@/lib/stores/stores";
import { counts, expectedCounts, type Row } from "@/lib/testing/diffs";
import { withWarehouse } from "@/lib/testing/gate";
import { withTidegate } from "@/lib/testing/tidegate";
import { compareTable } from "./compare";
import { readerOf } from "./reader";

withWarehouse(withTidegate());

/** Compares two queries, with no publish. `columns` gives their names and types. */
async function compare(
  before: [string, string],
  after: [string, string],
  key?: string[],
): Promise<Comparison> {
  const explored = await (await loadStore("warehouse")).explore?.("public");
  if (!explored) throw new Error("The store cannot be explored");
  const side = ([columns, rows]: [string, string]) => {
    const parsed = columns
      .split(", ")
      .map((text) => ({ name: text.split(" ")[0] ?? "", type: text.replace(/^\S+ /, "") }));
    const casts = parsed.map(({ name, type }, at) => `column${at + 1}::${type} AS ${name}`);
    const values = rows || `(${parsed.map(() => "NULL")}) LIMIT 0`;
    return { columns: parsed, sql: `(SELECT ${casts} FROM (VALUES ${values}) AS given)` };
  };
  const reader = readerOf(explored.engine, { timeoutMs: 30_000, signal: new AbortController().signal });
  const versions = { before: side(before), after: side(after), key };
  const comparison = await compareTable(reader, versions, { samples: true });
  const rowsFirst = await compareTable(reader, versions, { samples: true, onRows: async () => undefined });
  expect(rowsFirst).toEqual(comparison);
  return comparison;
}

test("a key may change its type, go missing, or leave nothing to compare", async () => {
  const day = await compare(
    ["day date, n integer", "('2026-01-01', 1)"],
    ["day timestamp with time zone, n integer", "('2026-01-01', 2)"],
    ["day"],
  );
  expect(counts(day)).toEqual({ added: 0, removed: 0, changed: 1, unchanged: 0 });
  const text = await compare(["id integer", "(1), (2)"], ['id text COLLATE "POSIX"', "('1'), ('x')"], ["id"]);
  expect(counts(text)).toEqual({ added: 1, removed: 1, changed: 0, unchanged: 1 });
  const lost = await compare(
    ["id integer, doc json", "(1, '[]'), (2, '{}')"],
    ["doc json", "('[]')"],
    ["id"],
  );
  expect(lost).toMatchObject({
    key: null,
    removed: 1,
    unchanged: 1,
    samples: { removed: { rows: [["{}"]] } },
  });
  expect(counts(await compare(["x integer", "(1)"], ["y integer", "(1), (2)"]))).toMatchObject({
    added: 2,
    removed: 1,
  });
});

test("rounding noise is counted apart, with a key or without", async () => {
  const before = [
    "id integer, x double precision",
    "(1, 0.3), (2, 1), (3, 'NaN'), (4, 1700000000000000), (5, 7)",
  ];
  const after = [
    before[0],
    "(1, 0.1::float8 + 0.2), (2, 1.000001), (3, 'NaN'), (4, 1700000000000001), (5, NULL)",
  ];
  const keyed = await compare(before, after, ["id"]);
  expect(keyed).toMatchObject({
    changed: 3,
    unchanged: 2,
    rounded: 1,
    columns: [{}, { changed: 3, rounded: 1 }],
  });
  expect(keyed.samples?.changed.map(({ key }) => key[0])).toEqual(["2", "4", "5"]);
  expect(keyed.columns[1].after).toMatchObject({ sum: null, mean: null });
  expect(await compare(before, after)).toMatchObject({ added: 3, removed: 3, unchanged: 2, rounded: 1 });
});

test("the counts are exact for any rows, with null keys, repeated keys or no key", async () => {
  const cell = (max: number) => fc.option(fc.nat(max), { freq: 8 });
  const rows = fc.array(fc.tuple(cell(4), cell(1), cell(1)), { maxLength: 7 });
  const side = (given: Row[]): [string, string] => [
    "a integer, c0 integer, was integer",
    given.map((row) => `(${row.map(String)})`).join(),
  ];
  await fc.assert(
    fc.asyncProperty(rows, rows, fc.nat(2), async (before, after, keyLength) => {
      const comparison = await compare(side(before), side(after), ["a", "c0"].slice(0, keyLength));
      expect(counts(comparison)).toEqual(expectedCounts(before, after, keyLength));
      expect(comparison.samples?.changed).toHaveLength(comparison.changed);
      expect(comparison.samples?.added.rows.length === 0).toBe(comparison.added === 0);
    }),
    { seed: 4, numRuns: 40 },
  );
});
