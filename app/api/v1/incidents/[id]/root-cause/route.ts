import { route } from "@/lib/access/route";
import { IncidentDetail, IncidentId, RootCause } from "@/lib/model/reliability/incidents";
import { setRootCause } from "@/lib/reliability/incidents/respond";
import { getIncident } from "@/lib/reliability/incidents/show";

export const POST = route(
  {
    summary: "Say what caused an incident",
    role: "approver",
    params: IncidentId,
    body: RootCause,
    returns: IncidentDetail,
  },
  ({ actor, params, body }) => setRootCause(actor, params.id, body.text).then(() => getIncident(params.id)),
);
