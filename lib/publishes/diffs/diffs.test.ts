import { sum } from "es-toolkit";
import fc from "fast-check";
import pg from "pg";
import { expect, test } from "vitest";
import type { DiffView } from "@/lib/model/audits/diffs";
import { MASK } from "@/lib/model/common/quoted";
import type { PublishView } from "@/lib/model/publishes/publish";
import { db } from "@/lib/platform/db/client";
import { counts, expectedCounts, finishedDiff } from "@/lib/testing/diffs";
import { orders, withWarehouse } from "@/lib/testing/gate";
import { withTidegate } from "@/lib/testing/tidegate";

const tidegate = withTidegate();
const gate = withWarehouse(tidegate);

const diffOf = (publish) => finishedDiff(tidegate.api, publish);
const storedDiffs = ({ id }: PublishView) => db().tableDiff.findMany({ where: { publishId: id } });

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

test("a large table's rows are shown, masked, before its columns are profiled", async () => {
  const load = (ids: string, card: string) =>
    `CREATE TABLE orders AS SELECT id, 'secret-' || ${card} AS card FROM generate_series(${ids}) id;
     ALTER TABLE orders ADD PRIMARY KEY (id)`;
  const pipeline = await gate.pipeline({ tables: [{ name: "orders", key: ["id"], sensitive: ["card"] }] });
  await pipeline.publish(load("1, 100000", "0"));
  // Keeps each diff as it was just before its end.
  await db().$executeRawUnsafe(`CREATE TABLE earlier_diffs (LIKE table_diffs);
    CREATE RULE keep AS ON UPDATE TO table_diffs WHERE new.state = 'done' DO ALSO INSERT INTO earlier_diffs SELECT old.*`);
  const next = await pipeline.load(load("3, 100001", "(id = 7)::int"));
  const done = await diffOf(next);
  await db().$executeRawUnsafe(`DROP RULE keep ON table_diffs;
    DELETE FROM table_diffs WHERE id IN (SELECT id FROM earlier_diffs);
    INSERT INTO table_diffs TABLE earlier_diffs`);

  const rows = {
    ...{ added: 1, removed: 2, changed: 1, unchanged: 99_997 },
    samples: {
      added: { rows: [["100001", MASK]] },
      removed: {
        rows: [
          ["1", MASK],
          ["2", MASK],
        ],
      },
      changed: [{ key: ["7"], changes: [{ column: "card", before: MASK, after: MASK }] }],
    },
  };
  const [running] = (await tidegate.api.get<DiffView>(`/publishes/${next.id}/diff`)).tables;
  expect(running).toMatchObject({ state: "running", comparison: null, rowChanges: rows });
  expect(JSON.stringify(await storedDiffs(next))).not.toContain("secret");
  expect(done).toMatchObject({ comparison: rows, rowChanges: null });
  expect(done?.comparison?.columns.map(({ after }) => after?.distinct)).toEqual([99_999, 2]);
  await db().tableDiff.deleteMany({ where: { publishId: next.id } });
});

test("a table of 1,000 columns is compared", async () => {
  const empty = Array.from({ length: 997 }, (_, at) => `NULL::int AS c${at}`);
  const wide = (first, last) =>
    `CREATE TABLE orders AS SELECT id, id / 3 * ${first} AS first, ${empty}, id / 2 * ${last} AS last FROM generate_series(1, 3) id`;
  const pipeline = await gate.pipeline({ approval: "auto" });
  await pipeline.publish(wide(1, 1));
  const { comparison } = await diffOf(await pipeline.publish(wide(2, 2)));
  expect(counts(comparison)).toEqual({ added: 0, removed: 0, changed: 2, unchanged: 1 });
  expect([1, 2, 999].map((at) => comparison.columns[at].changed)).toEqual([1, 0, 2]);
});

test("a diff that 0.1.0 stored opens, and says that it covers only a delta's own rows", async () => {
  const pipeline = await gate.pipeline({
    approval: "auto",
    tables: [{ name: "orders", key: ["id"], load: "upsert" }],
  });
  await pipeline.publish(orders(1));
  const publish = await pipeline.publish(orders(2));
  const after = { type: "integer", nulls: 0, distinct: 1, min: "2", max: "2" };
  const result = {
    ...{
      key: ["id"],
      rowsBefore: 0,
      rowsAfter: 1,
      added: 1,
      removed: 0,
      changed: 0,
      unchanged: 0,
      samples: null,
    },
    columns: [{ name: "id", masked: false, changed: null, before: null, after }],
  };
  await db().tableDiff.create({
    data: {
      id: "old",
      publishId: publish.id,
      tableName: "orders",
      state: "done",
      result: { ...result, notes: [] },
    },
  });
  expect((await diffOf(publish)).comparison).toMatchObject({
    ...result,
    notes: [expect.stringContaining("cover only")],
  });
});

test("profiles and breakdowns show where a figure moved, and nothing of a column that is marked later", async () => {
  const sales = (
    factor,
  ) => `CREATE TABLE orders AS SELECT id, (ARRAY['JP', 'US', NULL])[id % 3 + 1] AS country,
    id * (ARRAY[${factor}, 1, 1])[id % 3 + 1] + 0.25 AS total, timestamptz '2026-01-01 00:30+02' + id * interval '1 day' AS at
    FROM generate_series(1, 150) id`;
  const checks = [
    { type: "unique", column: "country", severity: "warn" },
    { type: "sql", name: "dear", query: "SELECT id FROM orders WHERE total > 1000", severity: "warn" },
  ];
  const table = { name: "orders", key: ["id"], checks };
  const pipeline = await gate.pipeline({ tables: [table] });
  await pipeline.publish(sales(1));
  const next = await pipeline.load(sales(100));
  const [, country, total, at] = (await diffOf(next)).comparison.columns;
  expect(country.after.top).toEqual([
    { value: "JP", rows: 50 },
    { value: "US", rows: 50 },
  ]);
  expect([total.before.sum, total.after.sum, total.before.mean]).toEqual(["11362.50", "390037.50", 75.75]);
  expect([total.before.histogram[0], total.after.histogram[0], total.before.histogram[15]]).toEqual([
    { from: "0", to: "1000", rows: 150 },
    { from: "0", to: "1000", rows: 103 },
    { from: "15000", to: "16000", rows: 0 },
  ]);
  expect(at.after.histogram[0]).toEqual({
    from: "2026-01-01T00:00:00.000Z",
    to: "2026-01-15T00:00:00.000Z",
    rows: 14,
  });

  const by = (choice) => tidegate.api.get(`/publishes/${next.id}/diff/by?table=orders&${choice}`);
  const sums = await by("aggregate=sum&measure=total&dimension=country");
  expect(sums.groups[0]).toEqual({ value: "JP", before: 3837.5, after: 382512.5 });
  expect((await gate.warehouse.writer.sql(sums.sql))[0]).toEqual({
    segment: "JP",
    before: "3837.50",
    after: "382512.50",
  });
  expect((await by("dimension=at&period=week")).groups[0]).toEqual({
    value: "2025-12-29",
    before: 4,
    after: 4,
  });
  expect(await by("dimension=id")).toMatchObject({ totalGroups: 150, groups: { length: 100 } });
  await expect(by("aggregate=avg&measure=country&dimension=at")).rejects.toThrow("not a number");
  const failing = async (check) =>
    gate.warehouse.writer.sql(
      (await tidegate.api.get(`/publishes/${next.id}/failing-rows?table=orders&check=${check}`)).sql,
    );
  expect([(await failing("unique_country")).length, (await failing("dear")).length]).toEqual([100, 47]);

  const published = await pipeline.approve(next);
  await pipeline.define({ tables: [{ ...table, sensitive: ["total", "country"] }] });
  expect(JSON.stringify(await storedDiffs(published))).not.toMatch(/JP|11362|75\.75|15000/);
  for (const choice of ["dimension=country", "aggregate=max&measure=total&dimension=id"])
    await expect(by(choice)).rejects.toThrow("is sensitive");
});

const LOADS = ["swap", "upsert", "partition", "replace", "append"].flatMap((load) =>
  load === "swap"
    ? [[load, false]]
    : [
        [load, false],
        [load, true],
      ],
);

test.each(LOADS)(
  "the diff of a load by %s, with quarantine %s, is what SQL finds after the publish",
  async (load, quarantine) => {
    const checks = quarantine ? [{ type: "range", column: "total", min: 0, tolerance: 0.9 }] : [];
    const partitionBy = load === "partition" ? ["part"] : undefined;
    const table = { name: "orders", key: ["id"], load, quarantine, partitionBy, checks };
    const pipeline = await gate.pipeline({ approval: "auto", tables: [table] });
    const total = fc.option(fc.integer({ min: quarantine ? -2 : 0, max: 2 }), { freq: 8 });
    const batch = fc.uniqueArray(fc.tuple(fc.integer({ min: 1, max: 9 }), total), {
      selector: ([id]) => id,
      minLength: 4,
      maxLength: 6,
    });
    const live = () => pipeline.read("SELECT id, part, total FROM orders");
    const steps = [];
    for (const [at, rows] of fc.sample(batch, { seed: 18, numRuns: 3 }).entries()) {
      const values = [[0, at], ...rows].map(
        ([id, total]) =>
          `(${load === "append" ? at * 10 + id : id}, ${at && id ? 1 + (id % 2) : 0}, ${total}::int)`,
      );
      const unique = load === "partition" ? "id + 10 * part" : "id";
      const before = at > 0 ? await live() : [];
      const sql = `CREATE TABLE orders AS SELECT ${unique} AS id, part, total FROM (VALUES ${values}) given (id, part, total)`;
      steps.push({ before, publish: await pipeline.publish(sql), after: await live() });
    }
    // Each diff starts only now, so it must see past the publishes and the rollback that followed it.
    await pipeline.rollBack(steps[2].publish);
    for (const { before, publish, after } of steps) {
      const { comparison } = await diffOf(publish);
      expect(counts(comparison)).toEqual(
        expectedCounts(before.map(Object.values), after.map(Object.values), 1),
      );
      for (const [side, rows] of Object.entries({ before, after }).filter(([, { length }]) => length > 0)) {
        const totals = rows.flatMap(({ total }) => total ?? []);
        const { top, ...profile } = comparison.columns[2][side];
        expect(profile).toMatchObject({
          nulls: rows.length - totals.length,
          distinct: new Set(totals).size,
          sum: String(sum(totals)),
        });
        expect(top.flatMap(({ value, rows }) => Array(rows).fill(Number(value))).sort()).toEqual(
          totals.sort(),
        );
      }
      expect([comparison.rowsBefore ?? 0, comparison.rowsAfter, comparison.notes]).toEqual([
        before.length,
        after.length,
        [],
      ]);
    }
  },
);

test("a reviewer can run the SQL for a waiting delta's failing rows and breakdown", async () => {
  const checks = [{ type: "range", column: "id", max: 5, tolerance: 0.9 }];
  const pipeline = await gate.pipeline({
    tables: [{ name: "orders", key: ["id"], load: "upsert", quarantine: true, checks }],
  });
  await pipeline.publish(orders(1, 2));
  const { id } = await pipeline.load(orders(2, 3, 8, 9));
  const run = async (path) =>
    gate.warehouse.writer.sql((await tidegate.api.get(`/publishes/${id}/${path}&table=orders`)).sql);
  expect(await run("failing-rows?check=range_id")).toEqual([{ id: 8 }, { id: 9 }]);
  expect((await run("diff/by?dimension=id")).map((row) => Object.values(row).join())).toEqual([
    "1,1,1",
    "2,1,1",
    "3,0,1",
  ]);
});
