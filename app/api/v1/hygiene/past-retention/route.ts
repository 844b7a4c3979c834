import { route } from "@/lib/access/route";
import { pageOf, SerialPageQuery } from "@/lib/model/common/paging";
import { PastRetention } from "@/lib/model/upkeep/hygiene";
import { listPastRetention } from "@/lib/upkeep/hygiene/list";

export const GET = route(
  {
    summary: "List the released branches and versions that are still in their stores",
    role: "viewer",
    query: SerialPageQuery,
    returns: pageOf(PastRetention),
  },
  ({ query }) => listPastRetention(query),
);
