import { route } from "@/lib/access/route";
import { listDestinations } from "@/lib/alerts/destinations";
import { DestinationView } from "@/lib/alerts/views";
import { PageQuery, pageOf } from "@/lib/platform/paging";

export const GET = route(
  {
    summary: "List the destinations of alerts",
    role: "viewer",
    query: PageQuery,
    returns: pageOf(DestinationView),
  },
  ({ query }) => listDestinations(query),
);
