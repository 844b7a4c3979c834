import type { LineageRun } from "@/lib/generated/prisma/client";
import { notFound } from "@/lib/model/common/errors";
import type { Page } from "@/lib/model/common/paging";
import { plural, truncate } from "@/lib/model/common/text";
import type { RunEvent, RunEventsQuery, RunQuery } from "@/lib/model/lineage/details";
import { db } from "@/lib/platform/db/client";
import { MEGABYTE } from "@/lib/platform/http/replies";
import { clean, normalRunId, runKey } from "../events/names";
import { fieldsOf, textOf, timeOf } from "../events/values";
import { findNode } from "../graph/nodes";
import { readLogged } from "../log/log";

/** One reply reads no more of the log than this, or else one event. */
const MAX_READ_BYTES = 16 * MEGABYTE;

export async function findRun({ namespace, job: name, runId }: RunQuery): Promise<LineageRun> {
  const job = await findNode({ type: "job", namespace, name });
  const id = normalRunId(clean(runId));
  const run = await db().lineageRun.findUnique({ where: { id: runKey(job.id, id) } });
  if (run) return run;
  const expired = await db().lineageExpiredRuns.findUnique({ where: { jobId: job.id } });
  const hint = expired
    ? ` It may have passed its retention, as ${plural(expired.runs, "run")} of this job did, up to ${expired.lastSeen.toISOString().slice(0, 10)}.`
    : "";
  throw notFound(`The job \`${truncate(job.name, 200)}\` has no run \`${truncate(id, 200)}\`.${hint}`);
}

/** The latest to arrive come first. */
export async function readRunEvents(id: string, offset: number, limit: number): Promise<Page<RunEvent>> {
  const rows = await db().lineageEvent.findMany({
    where: { runId: id },
    orderBy: [{ chunkId: "desc" }, { start: "desc" }],
    skip: offset,
    take: limit + 1,
  });
  let bytes = 0;
  const taken = rows.slice(0, limit).filter(({ length }, index) => {
    bytes += length;
    return index === 0 || bytes <= MAX_READ_BYTES;
  });
  const items = (await readLogged(db(), taken)).map(({ id, sender, doubts, receivedAt, event }) => ({
    id,
    sender,
    event,
    type: textOf(fieldsOf(event).eventType) ?? null,
    time: new Date(timeOf(fieldsOf(event).eventTime) ?? receivedAt).toISOString(),
    doubts: Array.isArray(doubts) ? doubts.map(String) : [],
  }));
  return { items, next: rows.length > taken.length ? String(offset + taken.length) : null };
}

export async function listRunEvents({ cursor, limit, ...name }: RunEventsQuery): Promise<Page<RunEvent>> {
  return readRunEvents((await findRun(name)).id, Number(cursor ?? 0), limit);
}
