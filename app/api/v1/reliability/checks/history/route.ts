import { route } from "@/lib/access/route";
import { pageOf } from "@/lib/model/common/paging";
import { PastResult } from "@/lib/model/reliability/metrics";
import { HistoryQuery, listCheckHistory } from "@/lib/reliability/metrics/checks";

export const GET = route(
  { summary: "The results of one check", role: "viewer", query: HistoryQuery, returns: pageOf(PastResult) },
  ({ query }) => listCheckHistory(query),
);
