import { route } from "@/lib/access/route";
import { ReportView } from "@/lib/model/reliability/metrics";
import { getReport, ReportQuery } from "@/lib/reliability/metrics/trend";

export const GET = route(
  {
    summary: "Every figure, by day, by group and against the period before",
    role: "viewer",
    query: ReportQuery,
    returns: ReportView,
  },
  ({ query }) => getReport(query),
);
