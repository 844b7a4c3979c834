import { route } from "@/lib/access/route";
import { IncidentDetail, IncidentId, Note } from "@/lib/model/reliability/incidents";
import { addNote } from "@/lib/reliability/incidents/respond";
import { getIncident } from "@/lib/reliability/incidents/show";

export const POST = route(
  {
    summary: "Add a note to an incident",
    role: "approver",
    params: IncidentId,
    body: Note,
    returns: IncidentDetail,
  },
  ({ actor, params, body }) => addNote(actor, params.id, body.text).then(() => getIncident(params.id)),
);
