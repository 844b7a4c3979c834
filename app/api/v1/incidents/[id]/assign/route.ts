import { route } from "@/lib/access/route";
import { assignIncident } from "@/lib/reliability/incidents/respond";
import { getIncident } from "@/lib/reliability/incidents/show";
import { Assignment, IncidentDetail, IncidentId } from "@/lib/reliability/incidents/views";

export const POST = route(
  {
    summary: "Assign an incident to a person, or to nobody",
    role: "approver",
    params: IncidentId,
    body: Assignment,
    returns: IncidentDetail,
  },
  ({ actor, params, body }) =>
    assignIncident(actor, params.id, body.assignee).then(() => getIncident(params.id)),
);
