import { join } from "node:path";
import pg from "pg";
import { expect, onTestFinished, test } from "vitest";
import { SECRET } from "@/lib/testing/api";
import { createDatabase } from "@/lib/testing/postgres";
import { readBackup } from "../backups/folder";
import { restore } from "../backups/restore";
import { upgradeDatabase } from "./upgrade";

test("what 0.1.0 dated in the future is dated at the upgrade, and stays open", async () => {
  const { url, drop } = await createDatabase();
  const client = new pg.Client(url);
  onTestFinished(() => client.end().then(drop));
  Object.assign(process.env, { DATABASE_URL: url, TIDEGATE_SECRET: SECRET });
  const backup = readBackup(join(import.meta.dirname, "../backups/fixtures/0.1.0"));
  await restore(backup, { databaseUrl: url, upToDate: true });
  await client.connect();
  await client.query(`
    INSERT INTO observations (subject, at, check_name, passed) VALUES ('ahead', now() + '5 h', 'has_id', false);
    INSERT INTO incidents (id, kind, subject, cause, checks, opened_at, last_failed_at)
    VALUES ('ahead', 'observed', 'ahead', 'failed_check', '{has_id}', now() + '5 h', now() + '5 h')`);

  await upgradeDatabase(url);
  const { rows } = await client.query(`
    SELECT at <= now() AS past, opened_at = at AND last_failed_at = at AS agrees, ended_at
    FROM incidents JOIN observations USING (subject) WHERE subject = 'ahead'`);
  expect(rows).toEqual([{ past: true, agrees: true, ended_at: null }]);
});
