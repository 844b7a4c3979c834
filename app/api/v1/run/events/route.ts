import { route } from "@/lib/access/route";
import { listRunEvents } from "@/lib/lineage/details/run-events";
import { RunEvent, RunEventsQuery } from "@/lib/lineage/details/views";
import { pageOf } from "@/lib/platform/paging";

export const GET = route(
  {
    summary: "List a run's events, with their secrets hidden",
    role: "viewer",
    query: RunEventsQuery,
    returns: pageOf(RunEvent),
  },
  ({ query }) => listRunEvents(query),
);
