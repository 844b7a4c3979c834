import { afterEach, beforeEach, expect, test } from "vitest";
import { createDatabase, sql, type TestDatabase } from "@/lib/testing/postgres";
import { PostgresConfig } from "./config";
import { inTransaction } from "./connection";
import { ensureLedger, LEDGER_STEPS } from "./ledger";

let database: TestDatabase;
beforeEach(async () => {
  database = await createDatabase();
});
afterEach(() => database.drop());

const upgrade = (steps) =>
  inTransaction(PostgresConfig.parse({ kind: "postgres", url: database.url }), (session) =>
    ensureLedger(session, steps),
  );
const later = [...LEDGER_STEPS, "CREATE TABLE tidegate.later AS SELECT 1 AS once"];

test("a ledger of 0.1.0 keeps its rows and takes each later step once, however many ask at once", async () => {
  await sql(database.url, `${LEDGER_STEPS[0]}; INSERT INTO tidegate.receipts VALUES ('old', true)`);
  await Promise.all(Array.from({ length: 6 }, () => upgrade(later)));
  expect(await sql(database.url, "SELECT operation, once FROM tidegate.receipts, tidegate.later")).toEqual([
    { operation: "old", once: 1 },
  ]);
});

test("a ledger that a newer Tidegate upgraded is refused", async () => {
  await Promise.all([upgrade(later), upgrade(later)]);
  await expect(upgrade(LEDGER_STEPS)).rejects.toThrow(/A newer Tidegate/);
});
