import { route } from "@/lib/access/route";
import { readReport } from "@/lib/audits/reports/read";
import { ReportReceipt } from "@/lib/audits/results";
import { isDryRun, pipelineOfPublish } from "@/lib/publishes/records";
import { recordReport } from "@/lib/publishes/reports";
import { PublishId } from "@/lib/publishes/requests";

export const POST = route(
  {
    summary: "Add a tool's result file to a publish",
    role: "admin",
    token: pipelineOfPublish,
    isDryRun,
    params: PublishId,
    upload: true,
    returns: ReportReceipt,
  },
  async ({ actor, params, request }) => recordReport(actor, params.id, await readReport(request)),
);
