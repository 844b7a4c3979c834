import { logAction } from "@/lib/access/action-log";
import type { Actor } from "@/lib/access/actor";
import { countStatuses, type Report, type ReportReceipt } from "@/lib/audits/results";
import { saveResults } from "@/lib/audits/save-results";
import { findPipeline } from "@/lib/pipelines/pipelines";
import { lockName, type Tx, transaction } from "@/lib/platform/db";
import { conflict } from "@/lib/platform/errors";
import { newId, sha256 } from "@/lib/platform/ids";
import { plural } from "@/lib/platform/text";
import { observeResults } from "@/lib/reliability/observed";
import { reconsider } from "./judge";
import { withPublish } from "./records";
import { allows, type State } from "./states";

type Owner = { pipelineName: string; publishId: string | null };

const TAKES_RESULTS: readonly State[] = ["writing", "auditing", "blocked", "pending", "stale"];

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

async function saveReport(tx: Tx, owner: Owner, report: Report): Promise<ReportReceipt> {
  const id = newId();
  const digest = digestFor(owner, report);
  await tx.audit.create({
    data: { ...owner, id, kind: "reported", format: report.format, digest, finishedAt: new Date() },
  });
  await saveResults(tx, id, report.results);
  return receiptFor(id, report);
}

/** Adds a tool's results to a publish. Results only ever add up: a later pass does not undo a failure. */
export function recordReport(actor: Actor, publishId: string, report: Report): Promise<ReportReceipt> {
  return withPublish(publishId, async (tx, publish) => {
    const owner = { pipelineName: publish.pipelineName, publishId };
    const repeat = await findRepeat(tx, owner, report);
    if (repeat) return repeat;
    if (!TAKES_RESULTS.includes(publish.state)) {
      throw conflict(
        "wrong_state",
        `This publish is ${publish.state.replace("_", " ")}, so it takes no more results.`,
      );
    }
    const receipt = await saveReport(tx, owner, report);
    const details = {
      note: `${plural(checksOf(report).length, "result")} from ${report.format}.`,
      audit: receipt.id,
    };
    await logAction(tx, actor, {
      action: "publish.report",
      subjectId: publishId,
      pipeline: publish.pipelineName,
      details,
    });
    if (allows(publish.state, "reconsider"))
      await reconsider(tx, actor, publish, "Results arrived after the audit.");
    return receipt;
  });
}

/** Keeps a tool's results for a pipeline, with no publish to gate. */
export function observeReport(_actor: Actor, pipelineName: string, report: Report): Promise<ReportReceipt> {
  return transaction(async (tx) => {
    await findPipeline(tx, pipelineName);
    await lockName(tx, "observe", pipelineName);
    const owner = { pipelineName, publishId: null };
    const repeat = await findRepeat(tx, owner, report);
    if (repeat) return repeat;
    await observeResults(tx, pipelineName, report.results, new Date());
    return saveReport(tx, owner, report);
  });
}
