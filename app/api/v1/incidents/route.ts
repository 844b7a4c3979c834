import { route } from "@/lib/access/route";
import { pageOf } from "@/lib/model/common/paging";
import { IncidentView } from "@/lib/model/reliability/metrics";
import { IncidentsQuery, listIncidents } from "@/lib/reliability/incidents/list";

export const GET = route(
  { summary: "List incidents", role: "viewer", query: IncidentsQuery, returns: pageOf(IncidentView) },
  ({ query }) => listIncidents(query),
);
