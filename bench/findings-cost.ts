import assert from "node:assert/strict";
import { examineTable } from "@/lib/audits/findings/examine-table";
import type { PublishView } from "@/lib/model/publishes/publish";
import { PostgresConfig } from "@/lib/stores/postgres/config";
import { postgresEngine } from "@/lib/stores/postgres/engine";
import { CHECKS, tables } from "./audit";
import { type Benchmark, inTurns, median, ms, timed } from "./support/figures";
import { Gate } from "./support/gate";
import { count, scaled } from "./support/scale";

const ROUNDS = 3;
const AMOUNTS = Array.from({ length: 8 }, (_, at) => `(id % ${97 + at * 4})::float8 AS amount_${at}`);

/** The audit's table with eight more columns. Past `spoiledFrom`, one country's prices are a hundredfold. */
const wide = (name: string, rows: number, spoiledFrom: number): string => `
  CREATE TABLE ${name} AS
  SELECT id, invoice_no, customer_id, billing_id, quantity, day, status, channel, country, currency, carrier,
         price * CASE WHEN id > ${spoiledFrom} AND country = 'a' THEN 100 ELSE 1 END AS price, ${AMOUNTS}
  FROM orders WHERE id <= ${rows}`;

export const findingsCost: Benchmark = () =>
  Gate.with(async (gate) => {
    const rows = scaled(3_000_000);
    const live = Math.round(rows * 0.997);
    await gate.define({ name: "shop", tables: [{ name: "orders", checks: CHECKS }, { name: "customers" }] });
    await gate.define({ name: "wide", tables: [{ name: "before" }, { name: "after" }] });
    // A first publish has no live table, so its audit is of the checks alone.
    let audited: PublishView = await gate.act(await gate.write("shop", tables(rows)), "submit", "blocked");
    const sql = [
      tables(rows),
      wide("before", live, live),
      wide("after", rows, live),
      "DROP TABLE orders",
    ].join(";");
    const sealed = await gate.act(await gate.write("wide", sql), "submit", "blocked");
    await Promise.all([gate.settle(audited), gate.settle(sealed)]);

    const sealedTables = sealed.tables.map(({ name, columnsAfter }) => ({ name, columns: columnsAfter }));
    const version = { id: sealed.version ?? "", tables: sealedTables, ref: {} };
    const change = { target: "wide", schemas: [], version, tables: [] };
    const engine = postgresEngine(PostgresConfig.parse(gate.warehouse.store), change);
    const limits = { timeoutMs: 600_000, signal: new AbortController().signal };
    const reader = {
      dialect: engine.dialect,
      rows: async (text: string) => (await engine.query(text, limits)).rows,
    };
    const side = (name: string, size: number) => ({
      sql: engine.table(name),
      columns: sealedTables[0]?.columns ?? [],
      count: size,
    });

    const times = await inTurns(ROUNDS, {
      async audit() {
        const time = await timed(async () => {
          audited = await gate.act(audited, "reaudit", "blocked");
        });
        await gate.settle(audited);
        return time;
      },
      findings: () =>
        timed(async () => {
          const sides = { before: side("before", live), after: side("after", rows), key: ["id"] };
          const found = await examineTable(reader, sides, []);
          assert.deepEqual(found?.unusual[0]?.columns, ["price"]);
        }),
    });
    const [findings, audit] = [median(times.findings), median(times.audit)];
    const work = `findings on ${count(rows)} rows of 20 columns, against the audit of ${CHECKS.length} checks`;
    return [
      { work, measured: `${ms(findings)}, ${ms(audit)}`, value: findings / audit, target: { most: 1 } },
    ];
  });
