import { route } from "@/lib/access/route";
import { getIncident } from "@/lib/reliability/incidents/show";
import { IncidentDetail, IncidentId } from "@/lib/reliability/incidents/views";

export const GET = route(
  { summary: "An incident with its timeline", role: "viewer", params: IncidentId, returns: IncidentDetail },
  ({ params }) => getIncident(params.id),
);
