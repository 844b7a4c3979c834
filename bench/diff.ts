import assert from "node:assert/strict";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { DiffView, RowChanges, TableDiffView } from "@/lib/model/audits/diffs";
import type { PublishView } from "@/lib/model/publishes/publish";
import type { State } from "@/lib/model/publishes/states";
import { packageRoot } from "@/lib/platform/paths";
import { sql } from "@/lib/testing/postgres";
import { runProgram } from "@/peers/support/programs";
import { pythonTools } from "@/peers/support/python";
import { tables } from "./audit";
import { type Benchmark, inTurns, median, ms } from "./support/figures";
import { Gate } from "./support/gate";
import { count, scaled } from "./support/scale";

const ROUNDS = 2;
const RELADIFF = join(packageRoot(), "bench", "reladiff");

// Without an index, reladiff scans both tables several times for each of its 32 ranges of keys.
const KEY = "ALTER TABLE orders ADD PRIMARY KEY (id)";

/** Of each thousand rows, one goes, one is new, and eight change. */
const changed = (rows: number): string => `
  CREATE TABLE orders AS
  SELECT id + CASE WHEN id % 1000 = 1 THEN ${rows} ELSE 0 END AS id, invoice_no, customer_id, billing_id,
         (price + (id % 1000 BETWEEN 2 AND 5)::int)::numeric(10, 2) AS price, quantity, day,
         CASE WHEN id % 1000 BETWEEN 6 AND 9 THEN 'x' ELSE status END AS status, channel, country, currency, carrier
  FROM shop.orders`;

type Theirs = { ms: number; rows: ["+" | "-", string[]][] };

function assertSame({ rows }: Theirs, ours: RowChanges): void {
  const rowsOf = (sign: string) =>
    new Map(rows.flatMap(([own, row]) => (own === sign ? [[row[0], row]] : [])));
  const [before, after] = [rowsOf("-"), rowsOf("+")];
  const keysOf = (side: typeof before) => [...side.keys()].sort((one, other) => Number(one) - Number(other));
  const theirs = {
    added: keysOf(after).filter((key) => !before.has(key)),
    removed: keysOf(before).filter((key) => !after.has(key)),
    changed: keysOf(after).filter((key) => before.has(key)),
  };
  assert(ours.samples && theirs.changed.length > 0);
  const sampled = {
    added: ours.samples.added.rows.map(([key]) => key),
    removed: ours.samples.removed.rows.map(([key]) => key),
    changed: ours.samples.changed.map(({ key }) => key[0]),
  };
  for (const kind of ["added", "removed", "changed"] as const) {
    assert.equal(ours[kind], theirs[kind].length);
    assert.deepEqual(sampled[kind], theirs[kind].slice(0, 20));
  }
  ours.columns.forEach(({ name, changed }, at) => {
    const differing = theirs.changed.filter((key) => before.get(key)?.[at] !== after.get(key)?.[at]);
    assert.equal(changed ?? 0, differing.length, name);
  });
}

/** Asks for the diff, and times it until its rows can be read, and until its end. */
async function timeDiff({ tidegate }: Gate, { id }: PublishView) {
  const began = performance.now();
  const until = async <Found>(find: (diff: TableDiffView) => Found | null, pauseMs: number) => {
    for (; ; await sleep(pauseMs)) {
      const [diff] = (await tidegate.api.get<DiffView>(`/publishes/${id}/diff`)).tables;
      assert(diff && !diff.reason, diff?.reason ?? "There is no diff");
      const found = find(diff);
      if (found) return { found, ms: performance.now() - began };
    }
  };
  const rows = await until(({ rowChanges, comparison }) => rowChanges ?? comparison, 50);
  return { rows, whole: await until(({ comparison }) => comparison, 250) };
}

export const diff: Benchmark = () =>
  Gate.with(async (gate) => {
    const rows = scaled(3_000_000);
    const python = join(await pythonTools(join(RELADIFF, "requirements.txt")), "python");
    const shop = { name: "shop", tables: [{ name: "orders", key: ["id"] }] };
    const submit = async (load: string, goal: State) =>
      gate.act(await gate.write("shop", `${load}; ${KEY}; ANALYZE orders`), "submit", goal);
    await gate.define({ ...shop, approval: "auto" });
    const live = await submit(`${tables(rows)}; DROP TABLE customers`, "published");
    await gate.define({ ...shop, approval: "manual" });
    const next = await submit(changed(rows), "pending");
    const columns = next.tables[0]?.columnsAfter.map(({ name }) => name) ?? [];
    const args = [
      join(RELADIFF, "join_diff.py"),
      `${live.version}.orders`,
      `${next.version}.orders`,
      ...columns,
    ];
    const env = { WAREHOUSE_URL: gate.warehouse.writer.url.replace(/^postgres:/, "postgresql:") };

    const wholes: number[] = [];
    let found: RowChanges;
    const times = await inTurns(ROUNDS, {
      async ours(round) {
        // The round that warms up has the diff that the verdict started.
        if (round > 0) await sql(gate.tidegate.databaseUrl, "DELETE FROM table_diffs");
        const { rows, whole } = await timeDiff(gate, next);
        if (round > 0) wholes.push(whole.ms);
        found = rows.found;
        return rows.ms;
      },
      async reladiff() {
        const { code, stdout, output } = await runProgram(python, args, { env });
        assert.equal(code, 0, output);
        const theirs: Theirs = JSON.parse(stdout);
        assertSame(theirs, found);
        return theirs.ms;
      },
    });

    const [ours, whole, reladiff] = [median(times.ours), median(wholes), median(times.reladiff)];
    const work = `diff of ${count(rows)} rows, 1% changed: faster than reladiff`;
    return [
      {
        work: `${work}, until counts and sample rows show`,
        measured: `${ms(ours)}, ${ms(reladiff)}`,
        value: reladiff / ours,
        target: { least: 2 },
      },
      {
        work: `${work}, with the column profiles that it lacks`,
        measured: `${ms(whole)}, ${ms(reladiff)}`,
        value: reladiff / whole,
      },
    ];
  });
