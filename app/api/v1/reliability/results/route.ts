import { route } from "@/lib/access/route";
import { pageOf } from "@/lib/platform/paging";
import { listCountedResults, RateRowsQuery } from "@/lib/reliability/rows";
import { CountedResultView } from "@/lib/reliability/views";

export const GET = route(
  {
    summary: "The results behind the check pass rate",
    role: "viewer",
    query: RateRowsQuery,
    returns: pageOf(CountedResultView),
  },
  ({ query }) => listCountedResults(query),
);
