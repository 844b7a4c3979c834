import { logAction } from "@/lib/access/action-log";
import type { Actor } from "@/lib/access/actor";
import { maskingOf } from "@/lib/audits/masking";
import { countStatuses, type Report, type ReportReceipt } from "@/lib/audits/results";
import { maskReported } from "@/lib/audits/samples";
import { saveResults } from "@/lib/audits/save-results";
import type { Publish } from "@/lib/generated/prisma/client";
import type { Definition } from "@/lib/pipelines/definition";
import { definitionOf, findPipeline } from "@/lib/pipelines/pipelines";
import { type Tx, transaction } from "@/lib/platform/db";
import { conflict } from "@/lib/platform/errors";
import { newId, sha256 } from "@/lib/platform/ids";
import { plural } from "@/lib/platform/text";
import { observeResults } from "@/lib/reliability/observed";
import { unsavedDefinitionOf } from "./dry-run";
import { reconsider } from "./judge";
import { withPublish } from "./records";
import { findTwins, lockReports, replaceTwins } from "./report-twins";
import { allows, TAKES_RESULTS } from "./states";

type Owner = { pipelineName: string; publishId: string | null };

export const takesResults = ({ state }: Publish): boolean => TAKES_RESULTS.includes(state);

const digestFor = (owner: Owner, report: Report): string =>
  sha256(JSON.stringify([owner.pipelineName, owner.publishId, report.digest]));
const checksOf = (report: Report) => report.results.filter(({ counted }) => counted !== false);

function receiptFor(id: string, report: Report): ReportReceipt {
  return { id, format: report.format, counts: countStatuses(checksOf(report)) };
}

async function findRepeat(tx: Tx, owner: Owner, report: Report): Promise<ReportReceipt | undefined> {
  const earlier = await tx.audit.findUnique({ where: { digest: digestFor(owner, report) } });
  return earlier ? receiptFor(earlier.id, report) : undefined;
}

async function saveReport(
  tx: Tx,
  owner: Owner,
  report: Report,
  unsaved?: Definition,
): Promise<ReportReceipt> {
  const id = newId();
  const digest = digestFor(owner, report);
  const { format, run } = report;
  const origin = { run, publishId: owner.publishId };
  const twins =
    format === "openlineage" ? (await findTwins(tx, [origin]))(origin, report.results) : undefined;
  const masking = maskingOf(unsaved ?? definitionOf(await findPipeline(tx, owner.pipelineName)));
  const results = report.results
    .filter((result) => !twins?.has(result))
    .map((result) => maskReported(result, masking));

  const finishedAt = new Date();
  await tx.audit.create({ data: { ...owner, id, kind: "reported", format, run, digest, finishedAt } });
  await saveResults(tx, id, results);
  if (!owner.publishId) await observeResults(tx, owner, results, finishedAt);
  if (format === "dbt") await replaceTwins(tx, { ...origin, ...owner }, report.results);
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
export function recordReport(actor: Actor, publishId: string, report: Report): Promise<ReportReceipt> {
  return withPublish(publishId, async (tx, publish) => {
    const owner = { pipelineName: publish.pipelineName, publishId };
    const repeat = await findRepeat(tx, owner, report);
    if (repeat) return repeat;
    if (!takesResults(publish)) {
      throw conflict(
        "wrong_state",
        `This publish is ${publish.state.replace("_", " ")}, so it takes no more results.`,
      );
    }
    await lockReports(tx);
    const receipt = await saveReport(tx, owner, report, unsavedDefinitionOf(publish));
    const arrival = { format: report.format, checks: checksOf(report).length, audit: receipt.id };
    await takeIntoAccount(tx, actor, publish, arrival);
    return receipt;
  });
}

/** Keeps a tool's results for a pipeline, with no publish to gate. */
export function observeReport(_actor: Actor, pipelineName: string, report: Report): Promise<ReportReceipt> {
  return transaction(async (tx) => {
    await findPipeline(tx, pipelineName);
    await lockReports(tx);
    const owner = { pipelineName, publishId: null };
    const repeat = await findRepeat(tx, owner, report);
    if (repeat) return repeat;
    return saveReport(tx, owner, report);
  });
}
