import { route } from "@/lib/access/route";
import { Assignment, IncidentDetail, IncidentId } from "@/lib/model/reliability/incidents";
import { assignIncident } from "@/lib/reliability/incidents/respond";
import { getIncident } from "@/lib/reliability/incidents/show";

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
