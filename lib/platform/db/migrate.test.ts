import { afterEach, beforeEach, expect, test } from "vitest";
import { Prisma } from "@/lib/generated/prisma/client";
import { connect, createDatabase, sql, type TestDatabase } from "@/lib/testing/postgres";
import { closeDatabase, db } from "./client";
import { migrate } from "./migrate";

let database: TestDatabase;
beforeEach(async () => {
  database = await createDatabase();
});
afterEach(async () => {
  await closeDatabase();
  await database.drop();
});

test("four simultaneous starts apply each migration once", async () => {
  const applied = (await Promise.all([1, 2, 3, 4].map(() => migrate(database.url)))).flat();
  const recorded = await sql(database.url, "SELECT migration_name FROM _prisma_migrations ORDER BY 1");
  expect(applied).toContain("0001_platform");
  expect(recorded.map((row) => row.migration_name)).toEqual(applied.sort());
});

test("the migrations make every table and column of the Prisma schema", async () => {
  await migrate(database.url);
  process.env.DATABASE_URL = database.url;
  for (const model of Object.keys(Prisma.ModelName)) {
    const delegate = db()[model[0].toLowerCase() + model.slice(1)];
    await expect(delegate.findMany({ take: 1 }), model).resolves.toBeInstanceOf(Array);
  }
});

test("a database from a newer release is refused", async () => {
  await migrate(database.url);
  await sql(
    database.url,
    "INSERT INTO _prisma_migrations (id, checksum, migration_name, finished_at) VALUES ('x', 'x', '9999_later', now())",
  );
  await expect(migrate(database.url)).rejects.toThrow(/newer Tidegate.*9999_later/);
});

test("a migration that changed after it was applied is refused", async () => {
  await migrate(database.url);
  await sql(
    database.url,
    "UPDATE _prisma_migrations SET checksum = 'x' WHERE migration_name = '0001_platform'",
  );
  await expect(migrate(database.url)).rejects.toThrow(/0001_platform differs/);
});

test("a lock that an idle connection left behind is named, with the way to free it", async () => {
  const forgetful = await connect(database.url);
  await forgetful.query("SELECT pg_advisory_lock(72707369)");
  const { message } = await migrate(database.url).catch((error) => error);
  await sql(database.url, /run: (.*)$/.exec(message)[1]);
  expect(await migrate(database.url)).toContain("0001_platform");
});
