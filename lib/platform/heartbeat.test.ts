import { expect, onTestFinished, test } from "vitest";
import { startChild } from "@/lib/testing/child";
import { createDatabase, sql } from "@/lib/testing/postgres";
import { migrate } from "./migrate";

test("a live worker keeps its long job, and a killed worker's job is taken up", async () => {
  const database = await createDatabase();
  onTestFinished(database.drop);
  await migrate(database.url);
  const startWorker = async () => {
    const args = ["--import", "tsx", "lib/platform/fixtures/endless-worker.ts"];
    const worker = startChild(process.execPath, args, { DATABASE_URL: database.url });
    onTestFinished(async () => void (await worker.signal("SIGKILL")));
    await worker.waitFor(/worker ready/);
    return worker;
  };

  const first = await startWorker();
  await sql(database.url, "SELECT graphile_worker.add_job('endless')");
  await first.waitFor(/job started/);
  const second = await startWorker();

  // Until every pool has beaten at a time when the lock alone would count as abandoned.
  const outlived = `
    SELECT attempts, (SELECT min(seen_at) FROM workers) > locked_at + interval '8 seconds' AS outlived
    FROM graphile_worker.jobs`;
  await expect
    .poll(() => sql(database.url, outlived), { interval: 250 })
    .toEqual([{ attempts: 1, outlived: true }]);
  expect(second.output()).not.toContain("job started");

  await first.signal("SIGKILL");
  await expect.poll(second.output).toContain("job started");
});
