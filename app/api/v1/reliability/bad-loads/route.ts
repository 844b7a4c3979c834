import { route } from "@/lib/access/route";
import { pageOf } from "@/lib/model/common/paging";
import { BadLoadView } from "@/lib/model/reliability/metrics";
import { BadLoadsQuery, listBadLoads } from "@/lib/reliability/metrics/rows";

export const GET = route(
  {
    summary: "Bad loads that were stopped, and those that got through",
    role: "viewer",
    query: BadLoadsQuery,
    returns: pageOf(BadLoadView),
  },
  ({ query }) => listBadLoads(query),
);
