import { route } from "@/lib/access/route";
import { pageOf } from "@/lib/model/common/paging";
import { FirstAuditView } from "@/lib/model/reliability/metrics";
import { listFirstAudits, RateRowsQuery } from "@/lib/reliability/metrics/rows";

export const GET = route(
  {
    summary: "The keys behind the gate pass rate",
    role: "viewer",
    query: RateRowsQuery,
    returns: pageOf(FirstAuditView),
  },
  ({ query }) => listFirstAudits(query),
);
