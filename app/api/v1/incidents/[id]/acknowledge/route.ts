import { route } from "@/lib/access/route";
import { IncidentDetail, IncidentId } from "@/lib/model/reliability/incidents";
import { acknowledgeIncident } from "@/lib/reliability/incidents/respond";
import { getIncident } from "@/lib/reliability/incidents/show";

export const POST = route(
  { summary: "Acknowledge an incident", role: "approver", params: IncidentId, returns: IncidentDetail },
  ({ actor, params }) => acknowledgeIncident(actor, params.id).then(() => getIncident(params.id)),
);
