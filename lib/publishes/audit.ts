import { type Audited, type AuditSubject, auditFailure, auditVersion } from "@/lib/audits/audit-version";
import { saveResults } from "@/lib/audits/save-results";
import type { Publish } from "@/lib/generated/prisma/client";
import { registerTables } from "@/lib/pipelines/pipelines";
import { db, json, type Tx } from "@/lib/platform/db";
import { AppError } from "@/lib/platform/errors";
import { judge } from "./judge";
import { reportProgress, subjectOf, withPublish } from "./records";

async function saveTables(tx: Tx, publishId: string, { tables }: Audited): Promise<void> {
  await tx.publishTable.deleteMany({ where: { publishId } });
  await tx.publishTable.createMany({
    data: tables.map(({ columnsBefore, columnsAfter, ...table }) => ({
      ...table,
      publishId,
      columnsBefore: columnsBefore ? json(columnsBefore) : undefined,
      columnsAfter: json(columnsAfter),
    })),
  });
}

/** The job that audits a sealed version. Only the publish's current audit may record its results. */
export async function runAudit(
  { publishId, auditId }: { publishId: string; auditId: string },
  shutdown: AbortSignal,
): Promise<void> {
  const isWanted = (publish: Publish | null): publish is Publish =>
    publish?.state === "auditing" && publish.auditId === auditId;
  const current = () => db().publish.findUnique({ where: { id: publishId } });
  const publish = await current();
  if (!isWanted(publish)) return;

  const unwanted = new AbortController();
  const progress = async (message: string): Promise<void> => {
    if (isWanted(await current())) await reportProgress(publish, message);
    else unwanted.abort();
  };
  let subject: AuditSubject | undefined;
  let audited: Audited;
  try {
    subject = await subjectOf(publish);
    audited = await auditVersion(subject, { signal: AbortSignal.any([shutdown, unwanted.signal]), progress });
  } catch (error) {
    if (unwanted.signal.aborted) return;
    // Anything else, such as a shutdown, says nothing about the version: the queue tries again.
    if (!(error instanceof AppError)) throw error;
    audited = auditFailure(error);
  }

  await withPublish(publishId, async (tx, latest) => {
    if (!isWanted(latest)) return;
    await saveResults(tx, auditId, audited.results);
    await saveTables(tx, publishId, audited);
    if (subject)
      await registerTables(
        tx,
        subject.definition,
        subject.store,
        audited.tables.map(({ name }) => name),
      );
    await judge(tx, latest);
  });
}
