import { quote, text } from "@/lib/stores/lake/engines/sql";

type Value = string | number | boolean | null;

/** A query that gives these rows, in SQL that every engine takes. */
function rowsOf(columns: Record<string, string>, rows: Value[][]): string {
  const types = Object.values(columns);
  const cast = (value: Value, at: number) =>
    `CAST(${value === null ? "NULL" : text(String(value))} AS ${types[at]})`;
  return `SELECT * FROM (VALUES ${rows.map((row) => `(${row.map(cast)})`)}) AS given (${Object.keys(columns).map(quote)})`;
}

/** Two ids that a double cannot tell apart. */
const [BIG, NEXT] = ["9007199254740992", "9007199254740993"];

const ORDER = {
  id: "bigint",
  status: "varchar",
  price: "decimal(20,2)",
  weight: "double precision",
  "ship to": "integer",
  paid: "boolean",
  day: "date",
  at: "timestamp with time zone",
};

// biome-ignore format: a table
const ORDERS: Value[][] = [
  [1,    "new",     "5.00",                 1.5,   1,    true,  "2020-01-01", "2020-01-01 10:00:00.12+00:00"],
  [2,    "it's ok", "0.00",                 5,     2,    false, "2020-01-02", "2020-01-02 01:30:00+02:00"],
  [2,    "New",     "-1.50",                "NaN", 9,    true,  "2020-01-02", null],
  [2,    null,      null,                   null,  null, null,  null,         null],
  [null, "a\\b",    "99.00",                -0.25, 9,    false, "1999-12-31", null],
  [BIG,  "new ",    "90071992547409920.01", 2,     1,    true,  "2020-01-03", "2020-01-03 00:00:00+00:00"],
  [NEXT, "né\nw",   "0.01",                 2,     null, true,  "2020-01-03", "2020-01-03 00:00:00+00:00"],
  [8,    "",        "1.00",                 0,     null, false, null,         null],
];

// biome-ignore format: a table
const LIVE_ORDERS: Value[][] = [
  [1,    "new",  "5.00", 1.5, 1,    true,  "2020-01-01", "2020-01-01 12:00:00.12+02:00"],
  [3,    "gone", "7.00", 3,   2,    true,  "2020-01-01", null],
  [NEXT, "old",  "0.02", 2,   null, false, "2020-01-03", "2020-01-03 00:00:00+00:00"],
  [8,    null,   "1.00", 0,   null, false, null,         null],
];

const READING = {
  level: "double precision",
  spelt: "varchar",
  day: "date",
  at: "timestamp with time zone",
  local: "timestamp",
};

// biome-ignore format: a table
const READINGS: Value[][] = [
  [20,          "20",   "2020-01-01", "2020-01-01 00:00:00+00:00", "2020-01-01 00:00:00"],
  ["NaN",       "NaN",  "2199-01-01", "2199-01-01 00:00:00+00:00", "2199-01-01 00:00:00"],
  ["Infinity",  "1000", "2199-01-02", null,                        null],
  ["-Infinity", "-1.5", null,         null,                        null],
  [null,        null,   null,         null,                        null],
];

/** Each table's rows, as a query. The target's `customers` must lose to the version's. */
export const DIRTY = {
  sealed: {
    orders: rowsOf(ORDER, ORDERS),
    customers: rowsOf({ id: "bigint", full_name: "varchar", tier: "varchar", note: "varchar" }, [
      [1, "A", "1", null],
      [1, "A", "1", null],
      [2, "B", "gold", "x"],
      [null, "C", "2", null],
    ]),
    readings: rowsOf(READING, READINGS),
    refunds: `${rowsOf({ id: "bigint", at: "date" }, [[1, null]])} WHERE false`,
  },
  live: {
    orders: rowsOf(ORDER, LIVE_ORDERS),
    customers: rowsOf({ id: "integer", fullname: "varchar", tier: "integer", legacy: "date" }, [
      [1, "A", 1, null],
      [9, "Z", 3, null],
    ]),
    ledger: rowsOf({ order_id: "bigint", amount: "decimal(20,2)" }, [
      [BIG, "90071992547409920.00"],
      [1, "103.52"],
    ]),
  },
};
