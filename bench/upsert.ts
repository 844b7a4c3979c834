import assert from "node:assert/strict";
import { type Benchmark, inTurns, median, ms, timed } from "./support/figures";
import { Gate } from "./support/gate";

const DELTA = 30_000;
const ROUNDS = 5;

const rowsOf = (ids: string, round: number): string => `
  SELECT id, 'INV-' || id AS invoice_no, (ARRAY['new', 'paid', 'returned'])[1 + id % 3] AS status,
         (id % 500)::numeric(10, 2) AS price, ${round} AS round
  FROM (${ids}) AS ids (id)`;

async function prepare(gate: Gate, size: number): Promise<(round: number) => Promise<number>> {
  const name = `orders_${size}`;
  await gate.warehouse.writer.sql(`
    CREATE SCHEMA ${name};
    CREATE TABLE ${name}.orders AS ${rowsOf(`SELECT generate_series(1, ${size})`, -1)};
    ALTER TABLE ${name}.orders ADD PRIMARY KEY (id), ADD UNIQUE (invoice_no)`);
  await gate.warehouse.writer.sql(`VACUUM ANALYZE ${name}.orders`);
  await gate.define({
    name,
    approval: "auto",
    onUnusual: "show",
    tables: [
      {
        name: "orders",
        load: "upsert",
        key: ["id"],
        checks: [
          { type: "unique", column: "invoice_no" },
          { type: "not_null", column: "status" },
          { type: "accepted_values", column: "status", values: ["new", "paid", "returned"] },
          { type: "range", column: "price", min: 0 },
        ],
      },
    ],
  });

  return async (round) => {
    // Half of the rows are new, and half change rows that lie all over the table.
    const half = DELTA / 2;
    const ids = `SELECT ${size + round * half} + n FROM generate_series(1, ${half}) n
      UNION ALL SELECT n * ${size / half} - ${round} FROM generate_series(1, ${half}) n`;
    const publish = await gate.write(name, `CREATE TABLE orders AS ${rowsOf(ids, round)}`);
    const time = await timed(() => gate.act(publish, "submit", "published"));
    assert.deepEqual(
      await gate.warehouse.writer.sql(
        `SELECT count(*)::int AS rows, count(*) FILTER (WHERE round = ${round})::int AS written FROM ${name}.orders`,
      ),
      [{ rows: size + (round + 1) * half, written: DELTA }],
    );
    return time;
  };
}

/** From submit until the rows are live, the seal and the audit included. */
export const upsert: Benchmark = () =>
  Gate.with(async (gate) => {
    const times = await inTurns(ROUNDS, {
      small: await prepare(gate, 300_000),
      large: await prepare(gate, 3_000_000),
    });
    const [small, large] = [median(times.small), median(times.large)];
    return [
      {
        work: "upsert of 30,000 rows: into 3M, against 300,000",
        measured: `${ms(large)}, ${ms(small)}`,
        value: large / small,
        target: { most: 2 },
      },
    ];
  });
