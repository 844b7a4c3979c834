import { expect, test } from "vitest";
import { orders, withWarehouse } from "@/lib/testing/gate";
import { sql } from "@/lib/testing/postgres";
import { withTidegate } from "@/lib/testing/tidegate";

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
