import { route } from "@/lib/access/route";
import { listRefusals } from "@/lib/lineage/ingest/inspector";
import { pageOf } from "@/lib/model/common/paging";
import { RefusalsQuery, RefusalView } from "@/lib/model/lineage/ingest";

export const GET = route(
  {
    summary: "List the latest refused lineage events",
    role: "viewer",
    query: RefusalsQuery,
    returns: pageOf(RefusalView),
  },
  ({ query }) => listRefusals(query),
);
