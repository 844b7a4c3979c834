import { db, type Tx, transaction } from "@/lib/platform/db/client";
import { unsettledOperation } from "@/lib/publishes/operations/claim";
import { currentBase } from "@/lib/publishes/record/history";
import { lockTarget } from "@/lib/publishes/record/records";
import { recordBypasses } from "@/lib/reliability/incidents/bypass";
import type { Store, WatchedTable } from "@/lib/stores/store";
import type { Target } from "./kept";

const TRIES = 3;

/** The tables that are under the gate: those whose last operation was not an ejection. */
function watchedTables({ storeName, target }: Target): Promise<(WatchedTable & { pipeline: string })[]> {
  return db().$queryRaw`
    SELECT DISTINCT ON (t.name) t.name, t.pipeline, request AS last, coalesce(receipt, '{}') AS receipt
    FROM pipelines p JOIN pipeline_tables t ON t.pipeline = p.name, LATERAL (
      SELECT * FROM operations o
      WHERE o.store = p.store AND o.target = p.target AND o.state = 'applied' AND t.name = ANY(o.tables)
      ORDER BY o.seq DESC LIMIT 1) o
    WHERE p.store = ${storeName} AND p.target = ${target} AND o.kind <> 'eject'
    ORDER BY t.name, t.pipeline = (SELECT pipeline FROM publishes WHERE id = o.publish_id) DESC`;
}

async function isStillAt(tx: Tx, target: Target, base: bigint): Promise<boolean> {
  return !(await unsettledOperation(tx, target)) && (await currentBase(tx, target)) === base;
}

/** Asks a store what has changed behind our back. A target that is busy throughout is left for next time. */
export async function checkBypasses(store: Store, target: Target): Promise<void> {
  for (let tries = 0; store.bypasses && tries < TRIES; tries += 1) {
    const base = await currentBase(db(), target);
    const tables = await watchedTables(target);
    if (tables.length === 0) return;
    const found = await store.bypasses(target.target, tables);
    const isRecorded = await transaction(async (tx) => {
      await lockTarget(tx, target);
      // An operation of ours that ran meanwhile would look like someone else's change.
      if (!(await isStillAt(tx, target, base))) return false;
      await recordBypasses(tx, target, new Map(tables.map(({ name, pipeline }) => [name, pipeline])), found);
      return true;
    });
    if (isRecorded) return;
  }
}
