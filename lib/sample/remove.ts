import { logAction } from "@/lib/access/action-log";
import { removeLineage } from "@/lib/lineage/projection/maintenance";
import type { Actor } from "@/lib/model/access/actor";
import { conflict } from "@/lib/model/common/errors";
import { db, transaction } from "@/lib/platform/db/client";
import { removeCallers } from "./callers";
import { JOB_NAMESPACE } from "./events";
import { STORE } from "./shop/pipelines";
import { lineageProjected } from "./waiting";
import { dropWarehouse, withOwnConnection } from "./warehouse";

/** Held by a connection, so that a killed load frees it. */
export const SAMPLE_LOCK = "hashtext('tidegate sample')";

/** Each step can be repeated, and the record goes last, so an interrupted removal can be finished. */
export async function clearSample(database: string): Promise<void> {
  const borrower = await db().pipeline.findFirst({ where: { storeName: STORE, sample: false } });
  if (borrower) {
    throw conflict(
      "sample_in_use",
      `Cannot remove the sample: your pipeline \`${borrower.name}\` publishes to its store, \`${STORE}\`. Move that pipeline to another store, or delete it.`,
    );
  }
  await db().sampleWarehouse.updateMany({ data: { loadedAt: null } });
  await removeCallers();
  await dropWarehouse(database);

  const pipelines = (await db().pipeline.findMany({ where: { sample: true } })).map(({ name }) => name);
  await lineageProjected();
  await removeLineage({ namespaces: [JOB_NAMESPACE], pipelines });
  await transaction(async (tx) => {
    await tx.action.deleteMany({ where: { sample: true } });
    await tx.pipeline.deleteMany({ where: { sample: true } });
    await tx.store.deleteMany({ where: { name: STORE } });
    await tx.sampleWarehouse.deleteMany();
  });
}

export function removeSample(actor: Actor): Promise<void> {
  return withOwnConnection(async (connection) => {
    const { rows } = await connection.query(`SELECT pg_try_advisory_lock(${SAMPLE_LOCK}) AS locked`);
    if (!rows[0].locked) {
      throw conflict("sample_busy", "The sample is being loaded or removed. Try again in a moment.");
    }
    const record = await db().sampleWarehouse.findFirst();
    if (!record) return;
    await clearSample(record.database);
    await logAction(db(), actor, { action: "sample.remove", subjectId: record.database });
  });
}
