import { route } from "@/lib/access/route";
import { pageOf } from "@/lib/platform/paging";
import { listFirstAudits, RateRowsQuery } from "@/lib/reliability/rows";
import { FirstAuditView } from "@/lib/reliability/views";

export const GET = route(
  {
    summary: "The keys behind the gate pass rate",
    role: "viewer",
    query: RateRowsQuery,
    returns: pageOf(FirstAuditView),
  },
  ({ query }) => listFirstAudits(query),
);
