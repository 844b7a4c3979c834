import { route } from "@/lib/access/route";
import { pageOf } from "@/lib/platform/paging";
import { BadLoadsQuery, listBadLoads } from "@/lib/reliability/rows";
import { BadLoadView } from "@/lib/reliability/views";

export const GET = route(
  {
    summary: "Bad loads that were stopped, and those that got through",
    role: "viewer",
    query: BadLoadsQuery,
    returns: pageOf(BadLoadView),
  },
  ({ query }) => listBadLoads(query),
);
