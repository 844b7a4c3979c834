import { route } from "@/lib/access/route";
import { Closing, IncidentDetail, IncidentId } from "@/lib/model/reliability/incidents";
import { closeIncident } from "@/lib/reliability/incidents/respond";
import { getIncident } from "@/lib/reliability/incidents/show";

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
