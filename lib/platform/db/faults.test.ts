import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { createDatabase, type TestDatabase } from "@/lib/testing/postgres";
import { startTripwire, type Tripwire } from "@/lib/testing/tripwire";
import { closeDatabase, db, transaction } from "./client";
import { databaseFault, sqlStateIn } from "./faults";

let database: TestDatabase;
let wire: Tripwire;
beforeAll(async () => {
  database = await createDatabase();
  wire = await startTripwire(database.url);
  process.env.DATABASE_URL = wire.url;
});
afterAll(async () => {
  await closeDatabase();
  wire.close();
  await database.drop();
});

const CALLS = [
  ["a raw query", /SELECT 1/, () => db().$queryRaw`SELECT 1`],
  ["a model's query", /pipelines/, () => db().pipeline.count()],
  ["the start of a transaction", /BEGIN/, () => transaction(async () => undefined)],
  ["a commit", /COMMIT/, () => transaction(async () => undefined)],
] as const;

describe.for(CALLS)("the database counts as away if, during %s,", ([, statement, call]) => {
  test.for([
    ["its connection ends", {}],
    ["its connection is reset", { reset: true }],
  ] as const)("%s", async ([, how]) => {
    const lost = wire.lose("request", statement).then(() => wire.cut(how));
    const [fault] = await Promise.all([call().catch(databaseFault), lost]);
    expect(fault).toContain("not answering");
  });
});

test("a query that Postgres refuses is no fault of the database", async () => {
  expect(await db().$queryRaw`SELECT nothing`.catch(databaseFault)).toBeUndefined();
});

test("the SQLSTATE is found inside Prisma's error", async () => {
  expect(await db().$queryRaw`SELECT nothing`.catch(sqlStateIn)).toBe("42703");
});
