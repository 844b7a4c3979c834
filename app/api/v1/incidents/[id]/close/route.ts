import { route } from "@/lib/access/route";
import { closeIncident } from "@/lib/reliability/incidents/respond";
import { getIncident } from "@/lib/reliability/incidents/show";
import { Closing, IncidentDetail, IncidentId } from "@/lib/reliability/incidents/views";

export const POST = route(
  {
    summary: "Close an incident that will never recover",
    role: "approver",
    params: IncidentId,
    body: Closing,
    returns: IncidentDetail,
  },
  ({ actor, params, body }) =>
    closeIncident(actor, params.id, body.reason).then(() => getIncident(params.id)),
);
