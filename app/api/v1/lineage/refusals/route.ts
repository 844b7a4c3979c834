import { route } from "@/lib/access/route";
import { listRefusals } from "@/lib/lineage/ingest/inspector";
import { RefusalsQuery, RefusalView } from "@/lib/lineage/ingest/views";
import { pageOf } from "@/lib/platform/paging";

export const GET = route(
  {
    summary: "List the latest refused lineage events",
    role: "viewer",
    query: RefusalsQuery,
    returns: pageOf(RefusalView),
  },
  ({ query }) => listRefusals(query),
);
