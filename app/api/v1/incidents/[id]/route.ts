import { route } from "@/lib/access/route";
import { IncidentDetail, IncidentId } from "@/lib/model/reliability/incidents";
import { getIncident } from "@/lib/reliability/incidents/show";

export const GET = route(
  { summary: "An incident with its timeline", role: "viewer", params: IncidentId, returns: IncidentDetail },
  ({ params }) => getIncident(params.id),
);
