import { route } from "@/lib/access/route";
import { listEvents } from "@/lib/lineage/ingest/inspector";
import { pageOf } from "@/lib/model/common/paging";
import { EventsQuery, IngestedEvent } from "@/lib/model/lineage/ingest";

export const GET = route(
  {
    summary: "List accepted lineage events, newest first",
    role: "viewer",
    query: EventsQuery,
    returns: pageOf(IngestedEvent),
  },
  ({ query }) => listEvents(query),
);
