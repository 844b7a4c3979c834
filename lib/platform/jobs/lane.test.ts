import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { orders, withWarehouse } from "@/lib/testing/gate";
import { sql } from "@/lib/testing/postgres";
import { withTidegate } from "@/lib/testing/tidegate";
import { createPool, db } from "../db/client";
import { enqueue } from "./jobs";
import { startLane } from "./lane";

const tidegate = withTidegate();
const gate = withWarehouse(tidegate);

test("when the end of an operation's job cannot be recorded, the target's next publish still goes live", async () => {
  await sql(
    tidegate.databaseUrl,
    `CREATE SEQUENCE faults;
     CREATE FUNCTION fail_once() RETURNS trigger LANGUAGE plpgsql AS
       'BEGIN IF nextval(''faults'') = 1 THEN RAISE ''the disk is full''; END IF; RETURN OLD; END';
     CREATE TRIGGER fail_once BEFORE DELETE ON graphile_worker._private_jobs
       FOR EACH ROW WHEN (OLD.job_queue_id IS NOT NULL) EXECUTE FUNCTION fail_once()`,
  );
  const pipeline = await gate.pipeline({ approval: "auto" });
  await pipeline.publish(orders(1));
  await expect
    .poll(() => sql(tidegate.databaseUrl, "SELECT is_called FROM faults"))
    .toEqual([{ is_called: true }]);
  await pipeline.publish(orders(2));
  expect(await pipeline.ids()).toEqual([2]);
});

test("a lane that is told to stop just after it was woken finishes its job, and takes no other", async () => {
  const stopping = new AbortController();
  const job = { name: "outlast" };
  const done = [];
  async function outlast(payload) {
    stopping.abort();
    await enqueue(db(), job, "second");
    // Long enough for the looks that were due to fall on a worker that has been released.
    await sleep(300);
    done.push(payload);
  }
  const options = { pgPool: createPool(3), concurrency: 1, livePools: new Set(), taskList: { outlast } };
  const { ended } = await startLane(options, stopping.signal);
  const listeners =
    "SELECT FROM pg_stat_activity WHERE datname = current_database() AND query LIKE 'LISTEN%'";
  await expect.poll(() => sql(tidegate.databaseUrl, listeners)).toHaveLength(3);
  await enqueue(db(), job, "first");
  await ended;
  expect(done).toEqual(["first"]);
});
