import { route } from "@/lib/access/route";
import { pageOf } from "@/lib/platform/paging";
import { IncidentsQuery, listIncidents } from "@/lib/reliability/incidents/list";
import { IncidentView } from "@/lib/reliability/views";

export const GET = route(
  { summary: "List incidents", role: "viewer", query: IncidentsQuery, returns: pageOf(IncidentView) },
  ({ query }) => listIncidents(query),
);
