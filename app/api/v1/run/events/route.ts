import { route } from "@/lib/access/route";
import { listRunEvents } from "@/lib/lineage/details/run-events";
import { pageOf } from "@/lib/model/common/paging";
import { RunEvent, RunEventsQuery } from "@/lib/model/lineage/details";

export const GET = route(
  {
    summary: "List a run's events, with their secrets hidden",
    role: "viewer",
    query: RunEventsQuery,
    returns: pageOf(RunEvent),
  },
  ({ query }) => listRunEvents(query),
);
