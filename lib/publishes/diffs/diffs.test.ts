import fc from "fast-check";
import pg from "pg";
import { expect, test } from "vitest";
import { compareTable } from "@/lib/audits/diffs/compare";
import { readerOf } from "@/lib/audits/diffs/reader";
import type { Comparison, DiffView } from "@/lib/model/audits/diffs";
import { MASK } from "@/lib/model/common/quoted";
import type { PublishView } from "@/lib/model/publishes/publish";
import { db } from "@/lib/platform/db/client";
import { loadStore } from "@/lib/stores/stores";
import { orders, withWarehouse } from "@/lib/testing/gate";
import { withTidegate } from "@/lib/testing/tidegate";

const tidegate = withTidegate();
const gate = withWarehouse(tidegate);

async function diffOf({ id }: PublishView) {
  const show = async () => (await tidegate.api.get<DiffView>(`/publishes/${id}/diff`)).tables[0];
  await expect.poll(async () => (await show())?.state).toMatch(/done|failed|gone/);
  return show();
}

const storedDiffs = ({ id }: PublishView) => db().tableDiff.findMany({ where: { publishId: id } });
const counts = ({ added, removed, changed, unchanged }: Comparison) => ({
  added,
  removed,
  changed,
  unchanged,
});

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
  return compareTable(reader, { before: side(before), after: side(after), key }, { samples: true });
}

test("the diff starts by itself, and counts and samples rows by key across a change of schema", async () => {
  const pipeline = await gate.pipeline({ schemaChanges: "any" });
  const first = await pipeline.publish(`
    CREATE TABLE orders (id int, price numeric(8,2), "Say ""hi""" json, code int, spot point, old text);
    INSERT INTO orders VALUES (1, 1.5, '{"a":1}', 7, '(0,0)', 'x'), (2, 2, '{"a":2}', 8, NULL, 'x'), (3, NULL, NULL, 9, NULL, 'x'), (4, 4, NULL, 1, NULL, 'x')`);
  expect((await diffOf(first))?.comparison).toMatchObject({
    rowsBefore: null,
    added: 4,
    removed: 0,
    notes: [],
  });

  const second = await pipeline.load(`
    CREATE TABLE orders (id bigint, price double precision, "Say ""hi""" json, code text, spot point, new boolean);
    INSERT INTO orders VALUES (1, 1.5, '{"a":1}', '7', '(0,0)', true), (2, 2, '{"a":3}', '8', NULL, true), (3, 30, NULL, '9', NULL, NULL), (5, 5, NULL, '1', NULL, false)`);
  expect(await storedDiffs(second)).toHaveLength(1);
  const comparison = (await diffOf(second))?.comparison;
  expect(comparison).toMatchObject({ key: ["id"], added: 1, removed: 1, changed: 2, unchanged: 1 });
  expect(comparison?.samples?.changed).toEqual([
    { key: ["2"], changes: [{ column: 'Say "hi"', before: '{"a":2}', after: '{"a":3}' }] },
    { key: ["3"], changes: [{ column: "price", before: null, after: "30" }] },
  ]);
  expect(comparison?.samples?.added.rows).toEqual([["5", "5", null, "1", null, "false"]]);
  expect(comparison?.samples?.removed.rows).toEqual([["4", "4.00", null, "1", null, "x"]]);
  expect(comparison?.columns.map(({ changed }) => changed)).toEqual([null, 1, 1, 0, 0, null, null]);
  expect(comparison?.columns[1]).toMatchObject({
    before: { nulls: 1, distinct: 3, min: "1.50", max: "4.00" },
    after: { nulls: 0, distinct: 4, min: "1.5", max: "30" },
  });
  expect(comparison?.notes.join()).toContain("`new` and `old`");
});

test("a diff that is first asked for after later publishes compares with what was live at its audit", async () => {
  const pipeline = await gate.pipeline({ approval: "auto" });
  const first = await pipeline.publish(orders(1, 2));
  const second = await pipeline.publish(orders(2, 3, 4));
  const third = await pipeline.publish(orders(9));
  await pipeline.publish(orders(9));
  expect(await storedDiffs(second)).toEqual([]);
  expect((await diffOf(second))?.comparison).toMatchObject({ added: 2, removed: 1, unchanged: 1 });

  await gate.warehouse.admin.sql(`DROP SCHEMA tidegate_${first.id}, tidegate_${second.id} CASCADE`);
  expect(await diffOf(first)).toMatchObject({
    state: "gone",
    reason: expect.stringContaining("This version"),
  });
  expect(await diffOf(third)).toMatchObject({
    state: "gone",
    reason: expect.stringContaining("was live at the audit"),
  });
  expect((await diffOf(second))?.state).toBe("done");
});

test("diffs that are stuck delay no verdict and no publish, and one that timed out can be tried again", async () => {
  const slow = await gate.pipeline({ approval: "auto" });
  const loads: PublishView[] = [];
  for (const id of [1, 2, 3, 4, 5]) loads.push(await slow.publish(orders(id)));
  const last = await slow.publish(orders(6));

  const holder = new pg.Client(gate.warehouse.admin.url);
  await holder.connect();
  try {
    await holder.query(`BEGIN; LOCK ${loads.map(({ id }) => `tidegate_${id}.orders`)}`);
    for (const { id } of loads) await tidegate.api.get(`/publishes/${id}/diff`);
    const other = await gate.pipeline();
    await other.publish(orders(7));
    expect(await other.ids()).toEqual([7]);
    const started = await db().tableDiff.count({ where: { state: "running", startedAt: { not: null } } });
    expect(started).toBeLessThanOrEqual(1);
    await holder.query("ROLLBACK");
    for (const load of loads) expect((await diffOf(load))?.state).toBe("done");

    await slow.define({ checkTimeout: "200ms" });
    await holder.query(`BEGIN; LOCK tidegate_${last.id}.orders`);
    expect(await diffOf(last)).toMatchObject({
      state: "failed",
      reason: expect.stringContaining("time limit"),
    });
  } finally {
    await holder.end();
  }
  await slow.define({});
  await tidegate.api.post(`/publishes/${last.id}/diff`);
  expect((await diffOf(last))?.comparison).toMatchObject({ added: 1, removed: 1 });
});

test("no value of a sensitive column is stored, nor any value where samples are off", async () => {
  const table = { name: "orders", key: ["email"], sensitive: ["EMAIL", "card"] };
  const load = (rows: string) =>
    `CREATE TABLE orders AS SELECT * FROM (VALUES ${rows}) AS given (email, card, city)`;
  const pipeline = await gate.pipeline({ tables: [table] });
  await pipeline.publish(load("('secret-a', 'secret-1', 'Oslo'), ('secret-b', 'secret-2', 'Lima')"));
  const next = await pipeline.load(load("('secret-a', 'secret-3', 'Oslo'), ('secret-c', NULL, 'Kyiv')"));
  expect((await diffOf(next))?.comparison?.samples).toMatchObject({
    changed: [{ key: [MASK], changes: [{ column: "card", before: MASK, after: MASK }] }],
    added: { rows: [[MASK, null, "Kyiv"]] },
  });
  expect(JSON.stringify(await storedDiffs(next))).not.toContain("secret");

  const published = await pipeline.approve(next);
  await pipeline.define({ samples: false });
  expect(JSON.stringify(await diffOf(published))).not.toMatch(/Kyiv|Oslo|Lima/);
  const unsampled = await pipeline.load(load("('secret-a', 'secret-3', 'Rome')"));
  expect((await diffOf(unsampled))?.comparison).toMatchObject({ changed: 1, removed: 1, samples: null });
  expect(JSON.stringify(await storedDiffs(unsampled))).not.toMatch(/secret|Rome|Oslo|Kyiv/);
});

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

type Row = (number | null)[];

/** The same counts, worked out row by row. */
function expectedCounts(before: Row[], after: Row[], keyLength: number) {
  const keyOf = (row: Row) => JSON.stringify(row.slice(0, keyLength));
  const isPairable = (row: Row) =>
    keyLength > 0 &&
    !row.slice(0, keyLength).includes(null) &&
    [before, after].every((rows) => rows.filter((other) => keyOf(other) === keyOf(row)).length <= 1);
  const left = [...before];
  const found = { added: 0, changed: 0, unchanged: 0 };
  for (const row of after) {
    const isSame = (other: Row) => JSON.stringify(other) === JSON.stringify(row);
    const at = left.findIndex((other) => (isPairable(row) ? keyOf(other) === keyOf(row) : isSame(other)));
    const [match] = at < 0 ? [] : left.splice(at, 1);
    found[match ? (isSame(match) ? "unchanged" : "changed") : "added"] += 1;
  }
  return { ...found, removed: left.length };
}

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
