import { route } from "@/lib/access/route";
import { listEvents } from "@/lib/lineage/ingest/inspector";
import { EventsQuery, IngestedEvent } from "@/lib/lineage/ingest/views";
import { pageOf } from "@/lib/platform/paging";

export const GET = route(
  {
    summary: "List accepted lineage events, newest first",
    role: "viewer",
    query: EventsQuery,
    returns: pageOf(IngestedEvent),
  },
  ({ query }) => listEvents(query),
);
