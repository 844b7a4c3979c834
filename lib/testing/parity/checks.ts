import type { z } from "zod";
import type { Check } from "@/lib/pipelines/checks";

/** A check, and its status and failing rows on the dirty data. */
export type Case = [z.input<typeof Check>, string];

const ORDERS: Case[] = [
  [{ type: "not_null", column: "status" }, "fail 1"],
  [{ type: "not_null", column: "at", where: "paid" }, "fail 1"],
  [{ type: "unique", column: "status" }, "pass 0"],
  [{ type: "unique", column: "id", severity: "warn" }, "warn 2"],
  [{ type: "unique", column: "ship to", nullsEqual: true }, "fail 4"],
  [{ type: "unique", columns: ["id", "day"] }, "fail 1"],
  [{ type: "accepted_values", column: "status", values: ["new", "it's ok", "a\\b"] }, "fail 4"],
  [{ type: "accepted_values", column: "status", values: [1, true] }, "fail 7"],
  [{ type: "accepted_values", column: "id", values: [1, 2, 8, "9007199254740992"] }, "fail 1"],
  [{ type: "accepted_values", column: "paid", values: [true] }, "fail 3"],
  [{ type: "accepted_values", column: "day", values: ["2020-01-02", "2020-01-03"] }, "fail 2"],
  [{ type: "relationships", column: "ship to", to: "customers", field: "id" }, "fail 2"],
  [{ type: "relationships", column: "id", to: "ledger", field: "order_id" }, "fail 5"],
  [{ type: "range", column: "price", min: 0, max: 99 }, "fail 2"],
  [{ type: "range", column: "price", min: 0, tolerance: 0.125 }, "pass 1"],
  [{ type: "range", column: "ship to", min: 1.4 }, "fail 2"],
  [{ type: "range", column: "weight", min: 0, max: 100 }, "fail 2"],
  [{ type: "range", column: "day", min: "2020-01-01" }, "fail 1"],
  [{ type: "range", column: "at", min: "2020-01-02", max: "2020-01-03T00:00:00Z" }, "fail 2"],
  [{ type: "pattern", column: "status", regex: "^[a-z]+$" }, "fail 6"],
  [{ type: "pattern", column: "status", regex: "n..w|\\\\" }, "fail 5"],
  [{ type: "pattern", column: "id", regex: "^\\d$" }, "fail 2"],
  [{ type: "expression", sql: "price > 0 -- free is a mistake" }, "fail 2"],
  [{ type: "expression", sql: "orders.id / 2 * 2 = id" }, "fail 2"],
  [{ type: "expression", sql: '"ship to" <= (SELECT max(id) FROM customers)' }, "fail 2"],
  [{ type: "expression", sql: 'extract(day FROM "at") = extract(day FROM day)' }, "fail 1"],
  [{ type: "expression", sql: "10 / price > 0", where: "price <> 0 AND price < 100" }, "fail 1"],
  [{ type: "expression", sql: "1 / price > 0" }, "error -"],
  [{ type: "expression", sql: "CAST(status AS integer) > 0" }, "error -"],
  [{ type: "freshness", column: "at", within: "24h" }, "fail -"],
  [{ type: "freshness", column: "day", within: "9999w" }, "pass -"],
  [{ type: "row_count", min: 8, max: 8 }, "pass -"],
  [{ type: "row_count", min: 5, where: "paid" }, "fail -"],
  [{ type: "row_count_change", maxGrowth: 0.5 }, "fail -"],
  [{ type: "row_count_change", maxGrowth: 0.5, where: "NOT paid" }, "pass -"],
  [{ type: "aggregate", function: "sum", column: "price", max: "90071992547410023.51" }, "fail -"],
  [{ type: "aggregate", function: "avg", column: "ship to", min: 4.3, max: 4.5 }, "pass -"],
  [{ type: "aggregate", function: "min", column: "day", min: "2000-01-01" }, "fail -"],
  [{ type: "aggregate", function: "max", column: "at", max: "2020-01-03" }, "pass -"],
  [{ type: "aggregate", function: "sum", column: "weight", max: 1000 }, "fail -"],
  [{ type: "aggregate", function: "count", column: "paid", min: 8 }, "fail -"],
  [{ type: "aggregate", function: "count_distinct", column: "id", min: 5, max: 5 }, "pass -"],
  [{ type: "reconcile", to: "ledger", column: "price", field: "amount" }, "pass -"],
  [{ type: "reconcile", to: "ledger", column: "price", field: "amount", where: "price <> 0.01" }, "fail -"],
  [{ type: "reconcile", to: "ledger", toWhere: "ledger.order_id = 1", where: "id = 1" }, "pass -"],
  [{ type: "anomaly", metric: "row_count" }, "fail -"],
  [{ type: "anomaly", metric: "null_rate", column: "at" }, "fail -"],
  [{ type: "anomaly", metric: "distinct_count", column: "status" }, "fail -"],
  [{ type: "sql", query: "SELECT id, price FROM Orders WHERE price > 5; -- too dear" }, "fail 2"],
  [
    { type: "sql", query: "SELECT o.id FROM orders o, ledger WHERE o.id = order_id", where: "id < 9" },
    "fail 1",
  ],
  [{ type: "sql", query: "WITH ledger AS (SELECT 1 AS n) SELECT n FROM ledger WHERE n > 1" }, "pass 0"],
  [{ type: "sql", query: "SELECT * FROM nowhere" }, "error -"],
  [{ type: "sql", query: "SELECT 1) AS a; DROP TABLE orders; SELECT count(*) FROM (SELECT 1" }, "error -"],
];

const REFUNDS: Case[] = [
  [{ type: "not_null", column: "id" }, "pass 0"],
  [{ type: "unique", columns: ["id", "at"] }, "pass 0"],
  [{ type: "freshness", column: "at", within: "24h" }, "fail -"],
  [{ type: "aggregate", function: "sum", column: "id", min: 0 }, "pass -"],
  [{ type: "row_count_change", maxDrop: 0.1 }, "pass -"],
];

export const CASES = { orders: ORDERS, customers: [] as Case[], refunds: REFUNDS };
