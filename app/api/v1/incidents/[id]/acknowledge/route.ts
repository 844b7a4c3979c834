import { route } from "@/lib/access/route";
import { acknowledgeIncident } from "@/lib/reliability/incidents/respond";
import { getIncident } from "@/lib/reliability/incidents/show";
import { IncidentDetail, IncidentId } from "@/lib/reliability/incidents/views";

export const POST = route(
  { summary: "Acknowledge an incident", role: "approver", params: IncidentId, returns: IncidentDetail },
  ({ actor, params }) => acknowledgeIncident(actor, params.id).then(() => getIncident(params.id)),
);
