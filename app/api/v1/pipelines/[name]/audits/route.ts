import { route } from "@/lib/access/route";
import { readReport } from "@/lib/audits/reports/read";
import { ReportReceipt } from "@/lib/model/audits/results";
import { Named } from "@/lib/model/pipelines/definition";
import { observeReport } from "@/lib/reliability/incidents/observe-report";

export const POST = route(
  {
    summary: "Keep a tool's result file for a pipeline, with no publish",
    role: "admin",
    token: ({ name }) => name,
    params: Named,
    upload: true,
    returns: ReportReceipt,
  },
  async ({ actor, params, request }) =>
    observeReport(actor, params.name, await readReport(request, { observing: true })),
);
