import { logAction } from "@/lib/access/action-log";
import { reportersOf } from "@/lib/access/reporters";
import type { ToolReport } from "@/lib/audits/reports/format";
import { saveResults } from "@/lib/audits/save-results";
import type { Publish } from "@/lib/generated/prisma/client";
import type { Actor } from "@/lib/model/access/actor";
import { countStatuses, type ReportReceipt } from "@/lib/model/audits/results";
import { conflict } from "@/lib/model/common/errors";
import { plural, storableJson } from "@/lib/model/common/text";
import { allows, TAKES_RESULTS } from "@/lib/model/publishes/states";
import { findPipeline } from "@/lib/pipelines/pipelines";
import { type Tx, transaction } from "@/lib/platform/db/client";
import { newId, sha256 } from "@/lib/platform/ids";
import { answersOpenFailure, joinOpenFailures } from "@/lib/reliability/incidents/dbt-nodes";
import { observeResults, type Sender } from "@/lib/reliability/incidents/observed";
import { reconsider } from "../gate/evaluate";
import { withPublish } from "../record/records";
import { findDuplicates, lockReports, replaceDuplicates } from "./duplicates";

type Owner = { pipelineName: string; publishId: string | null };

export const takesResults = ({ state }: Publish): boolean => TAKES_RESULTS.includes(state);

const digestFor = (owner: Owner, digest: string): string =>
  sha256(JSON.stringify([owner.pipelineName, owner.publishId, digest]));
const checksOf = (report: ToolReport) => report.results.filter(({ counted }) => counted !== false);

function receiptFor(id: string, report: ToolReport): ReportReceipt {
  return { id, format: report.format, counts: countStatuses(checksOf(report)) };
}

async function findRepeat(tx: Tx, owner: Owner, report: ToolReport): Promise<ReportReceipt | undefined> {
  const digests = [report.digest, report.formerDigest ?? report.digest].map((one) => digestFor(owner, one));
  const earlier = await tx.audit.findFirst({ where: { digest: { in: digests } } });
  return earlier ? receiptFor(earlier.id, report) : undefined;
}

/** Gives a run that came without its manifest the tables that the manifest tells. Says whether that was news. */
async function addManifest(tx: Tx, owner: Owner, auditId: string, report: ToolReport): Promise<boolean> {
  const rows = report.results.flatMap(({ node, name, table, column, type }) =>
    node?.alone ? [{ name, table, column, type, former: node.alone }] : [],
  );
  if (rows.length === 0) return false;
  const count = await tx.$executeRaw`
    UPDATE results SET name = told.name, table_name = told.table, column_name = told.column, type = told.type
    FROM json_to_recordset(${storableJson(rows)}::text::json)
      AS told(name text, "table" text, "column" text, type text, former json)
    WHERE audit_id = ${auditId} AND results.name = former->>'name' AND table_name IS NOT DISTINCT FROM former->>'table'`;
  if (!owner.publishId) await joinOpenFailures(tx, owner.pipelineName, report.results);
  if (count > 0) await replaceDuplicates(tx, { run: report.run, ...owner }, report.results);
  return count > 0;
}

async function saveReport(tx: Tx, owner: Owner, report: ToolReport, sender?: Sender): Promise<ReportReceipt> {
  const id = newId();
  const digest = digestFor(owner, report.digest);
  const { format, run, cleared = [] } = report;
  const origin = { run, ...owner };
  const duplicates =
    format === "openlineage" ? (await findDuplicates(tx, [origin]))(origin, report.results) : undefined;

  const finishedAt = new Date();
  // A time that lay ahead would outrank every later result.
  const dated = [...report.results.filter((result) => !duplicates?.has(result)), ...cleared].map((result) =>
    result.at && result.at > finishedAt ? { ...result, at: finishedAt } : result,
  );
  const outcomes =
    format === "dbt" && !owner.publishId ? await joinOpenFailures(tx, owner.pipelineName, dated) : dated;
  const results = outcomes.slice(0, outcomes.length - cleared.length);

  await tx.audit.create({ data: { ...owner, id, kind: "reported", format, run, digest, finishedAt } });
  await saveResults(tx, id, results);
  if (!owner.publishId) await observeResults(tx, owner, outcomes, finishedAt, sender);
  if (format === "dbt") await replaceDuplicates(tx, origin, results);
  return receiptFor(id, report);
}

/** Logs that results have come, and asks the gate again if it has already answered. */
export async function takeIntoAccount(
  tx: Tx,
  actor: Actor,
  publish: Publish,
  { format, checks, audit }: { format: string; checks: number; audit?: string },
): Promise<void> {
  await logAction(tx, actor, {
    action: "publish.report",
    subjectId: publish.id,
    pipeline: publish.pipelineName,
    details: { note: `${plural(checks, "result")} from ${format}.`, audit },
  });
  if (allows(publish.state, "reconsider")) {
    await reconsider(tx, actor, publish, "Results arrived after the audit.");
  }
}

/** Adds a tool's results to a publish. Results only ever add up: a later pass does not undo a failure. */
export function recordReport(actor: Actor, publishId: string, report: ToolReport): Promise<ReportReceipt> {
  return withPublish(publishId, async (tx, publish) => {
    const owner = { pipelineName: publish.pipelineName, publishId };
    const repeat = await findRepeat(tx, owner, report);
    if (!takesResults(publish)) {
      if (repeat) return repeat;
      throw conflict(
        "wrong_state",
        `This publish is ${publish.state.replace("_", " ")}, so it takes no more results.`,
      );
    }
    await lockReports(tx);
    if (repeat && !(await addManifest(tx, owner, repeat.id, report))) return repeat;
    const receipt = repeat ?? (await saveReport(tx, owner, report));
    const arrival = { format: report.format, checks: checksOf(report).length, audit: receipt.id };
    await takeIntoAccount(tx, actor, publish, arrival);
    return receipt;
  });
}

/** Keeps a tool's results for a pipeline, with no publish to gate. */
export async function observeReport(
  actor: Actor,
  pipelineName: string,
  report: ToolReport,
): Promise<ReportReceipt> {
  const reporters = await reportersOf(actor);
  return transaction(async (tx) => {
    const { storeName } = await findPipeline(tx, pipelineName);
    await lockReports(tx);
    const owner = { pipelineName, publishId: null };
    const repeat = await findRepeat(tx, owner, report);
    if (repeat) {
      await addManifest(tx, owner, repeat.id, report);
      return repeat;
    }
    if (report.refusal && !(await answersOpenFailure(tx, pipelineName, report.cleared ?? [])))
      throw report.refusal;
    return saveReport(tx, owner, report, { reporters, isOwner: storeName !== null });
  });
}
