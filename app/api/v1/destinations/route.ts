import { route } from "@/lib/access/route";
import { PageQuery, pageOf } from "@/lib/model/common/paging";
import { DestinationView } from "@/lib/model/reliability/alerts";
import { listDestinations } from "@/lib/reliability/alerts/destinations";

export const GET = route(
  {
    summary: "List the destinations of alerts",
    role: "viewer",
    query: PageQuery,
    returns: pageOf(DestinationView),
  },
  ({ query }) => listDestinations(query),
);
