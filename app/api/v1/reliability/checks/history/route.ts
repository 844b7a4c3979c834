import { route } from "@/lib/access/route";
import { pageOf } from "@/lib/platform/paging";
import { HistoryQuery, listCheckHistory } from "@/lib/reliability/checks";
import { PastResult } from "@/lib/reliability/views";

export const GET = route(
  { summary: "The results of one check", role: "viewer", query: HistoryQuery, returns: pageOf(PastResult) },
  ({ query }) => listCheckHistory(query),
);
