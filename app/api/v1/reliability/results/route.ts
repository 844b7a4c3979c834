import { route } from "@/lib/access/route";
import { pageOf } from "@/lib/model/common/paging";
import { CountedResultView } from "@/lib/model/reliability/metrics";
import { listCountedResults, RateRowsQuery } from "@/lib/reliability/metrics/rows";

export const GET = route(
  {
    summary: "The results behind the check pass rate",
    role: "viewer",
    query: RateRowsQuery,
    returns: pageOf(CountedResultView),
  },
  ({ query }) => listCountedResults(query),
);
