import { route } from "@/lib/access/route";
import { listPastRetention } from "@/lib/hygiene/list";
import { PastRetention } from "@/lib/hygiene/views";
import { pageOf, SerialPageQuery } from "@/lib/platform/paging";

export const GET = route(
  {
    summary: "List the released branches and versions that are still in their stores",
    role: "viewer",
    query: SerialPageQuery,
    returns: pageOf(PastRetention),
  },
  ({ query }) => listPastRetention(query),
);
