import { reportersOf } from "@/lib/access/reporters";
import type { ToolReport, ToolResult } from "@/lib/audits/reports/format";
import type { Actor } from "@/lib/model/access/actor";
import type { ReportReceipt } from "@/lib/model/audits/results";
import { findPipeline } from "@/lib/pipelines/pipelines";
import { transaction } from "@/lib/platform/db/client";
import { lockReports } from "@/lib/publishes/reports/duplicates";
import { addManifest, findRepeat, saveReport } from "@/lib/publishes/reports/save";
import { answersOpenFailure, joinOpenFailures } from "./dbt-nodes";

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
    const observer = {
      sender: { reporters, isOwner: storeName !== null },
      refile: (results: readonly ToolResult[]) => joinOpenFailures(tx, pipelineName, results),
    };
    const repeat = await findRepeat(tx, owner, report);
    if (repeat) {
      await addManifest(tx, owner, repeat.id, report, observer);
      return repeat;
    }
    if (report.refusal && !(await answersOpenFailure(tx, pipelineName, report.cleared ?? [])))
      throw report.refusal;
    return saveReport(tx, owner, report, observer);
  });
}
