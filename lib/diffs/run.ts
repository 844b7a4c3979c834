import { changeOf } from "@/lib/audits/audit-version";
import { maskingOf } from "@/lib/audits/masking";
import type { Prisma, Publish, PublishTable } from "@/lib/generated/prisma/client";
import { definitionOf, findPipeline } from "@/lib/pipelines/pipelines";
import { db, json } from "@/lib/platform/db";
import { durationMs } from "@/lib/platform/duration";
import { messageOf } from "@/lib/platform/errors";
import { handle, type JobHandler } from "@/lib/platform/jobs";
import { storable, truncate } from "@/lib/platform/text";
import { subjectOf } from "@/lib/publishes/records";
import type { Column } from "@/lib/stores/views";
import { compareTable, type TableVersions } from "./compare";
import { maskComparison } from "./mask";
import { type Reader, readerOf } from "./reader";
import { diffJob } from "./schedule";

type Ending = Pick<Prisma.TableDiffUpdateManyMutationInput, "state" | "reason" | "result">;

const VERSION_GONE = "This version is no longer kept, so there is nothing to compare.";
const BASE_GONE =
  "The version that was live at the audit is no longer kept, so there is nothing to compare with.";

async function whyGone(reader: Reader, { after }: TableVersions): Promise<string> {
  const hasVersion = await reader.rows(`SELECT 1 FROM ${after.sql} AS probed LIMIT 0`).then(
    () => true,
    (error: unknown) => !reader.dialect.isMissingTable(error),
  );
  return hasVersion ? BASE_GONE : VERSION_GONE;
}

async function diffTable(publish: Publish, table: PublishTable, signal: AbortSignal): Promise<Ending> {
  if (publish.releasedAt) return { state: "gone", reason: VERSION_GONE };
  const today = async () => definitionOf(await findPipeline(db(), publish.pipelineName));
  const subject = await subjectOf(publish);
  const { definition, store } = subject;
  const engine = store.engine(changeOf(subject));
  const reader = readerOf(engine, { timeoutMs: durationMs((await today()).checkTimeout), signal });
  const versions: TableVersions = {
    before: table.sqlBefore ? { sql: table.sqlBefore, columns: table.columnsBefore as Column[] } : null,
    after: { sql: engine.table(table.name), columns: table.columnsAfter as Column[] },
    key: definition.tables.find(({ name }) => name === table.name)?.key,
  };
  try {
    const comparison = await compareTable(reader, versions, definition);
    // A column stays hidden if either the audit's revision or today's says so.
    const masked = [definition, await today()]
      .map(maskingOf)
      .reduce((result, masking) => maskComparison(result, table.name, masking), comparison);
    return { state: "done", result: json(masked) };
  } catch (error) {
    if (!engine.dialect.isMissingTable(error)) throw error;
    return { state: "gone", reason: await whyGone(reader, versions) };
  }
}

async function runDiff({ diffId }: { diffId: string }, shutdown: AbortSignal): Promise<void> {
  // A new audit deletes the row, and with it this job's right to record anything.
  const where = { id: diffId, state: "running" } as const;
  const diff = await db().tableDiff.findFirst({ where, include: { table: { include: { publish: true } } } });
  if (!diff) return;
  await db().tableDiff.updateMany({ where, data: { startedAt: new Date() } });
  const ending = await diffTable(diff.table.publish, diff.table, shutdown).catch((error: unknown): Ending => {
    // A shutdown says nothing about the tables: the queue tries again.
    shutdown.throwIfAborted();
    const cause = storable(truncate(messageOf(error), 1000)).replace(/\.$/, "");
    return { state: "failed", reason: `The diff could not run: ${cause}.` };
  });
  await db().tableDiff.updateMany({ where, data: { ...ending, finishedAt: new Date() } });
}

export const diffJobs: JobHandler[] = [handle(diffJob, runDiff)];
