import { z } from "zod";
import { Sensitivity } from "@/lib/pipelines/sensitivity";
import type { Tx } from "@/lib/platform/db";
import { enqueue, handle, type Job, type JobHandler } from "@/lib/platform/jobs";
import { rewriteTexts, type Sql } from "@/lib/platform/sql";
import { errorWithoutValues, mayHoldValues } from "./events/sensitive";
import { withProjectionLock } from "./projection/project";
import { type LogRewrite, rewriteLog } from "./rewrite-log";
import { jobsWithSensitiveData, withoutSensitive } from "./sensitive";
import { OWN_NAMESPACE } from "./views";

export const sensitiveValues = (sql: Sql): LogRewrite => ({
  mayChange: mayHoldValues,
  change: (events) => withoutSensitive(sql, events),
});

/** Of all that is projected, only a run's error can hold a value from the data. */
export async function eraseFromRuns(sql: Sql): Promise<void> {
  const all = await sql.$queryRawUnsafe<{ id: string; namespace: string }[]>(
    "SELECT id::text, namespace FROM lineage_nodes WHERE type = 'job'",
  );
  const ids = all.map(({ id }) => id);
  const sensitive = await jobsWithSensitiveData(sql, await Sensitivity.read(sql), ids);
  for (const isOwn of [true, false]) {
    const jobs = all.filter(
      ({ id, namespace }) => sensitive.has(id) && isOwn === (namespace === OWN_NAMESPACE),
    );
    await rewriteTexts(
      sql,
      { table: "lineage_runs", column: "error" },
      (error) => errorWithoutValues(error, isOwn && OWN_NAMESPACE),
      "job_id = ANY($1::text[]::uuid[])",
      jobs.map(({ id }) => id),
    );
  }
}

const erasureJob: Job<{ after: string }> = {
  name: "erase_from_log",
  lane: "slow",
  payload: z.object({ after: z.string() }),
};

/** Longer than any request takes from reading the marks to storing its events. */
const STRAGGLER_MS = 60_000;

/** The log may be large, so it is cleaned in the background. Until then, events are masked as they are read. */
export async function scheduleLogErasure(tx: Tx): Promise<void> {
  const { _max } = await tx.lineageChunk.aggregate({ _max: { id: true } });
  await enqueue(tx, erasureJob, { after: "-1" });
  await enqueue(tx, erasureJob, { after: String(_max.id ?? 0) }, { delayMs: STRAGGLER_MS });
}

/** One page at a time, so that neither the projection nor a worker is held for long. */
function erasePage({ after }: { after: string }): Promise<void> {
  return withProjectionLock(async (tx) => {
    const last = await rewriteLog(tx, after, sensitiveValues(tx));
    await (last ? enqueue(tx, erasureJob, { after: last }) : eraseFromRuns(tx));
  });
}

export const erasureJobs: JobHandler[] = [handle(erasureJob, erasePage)];
