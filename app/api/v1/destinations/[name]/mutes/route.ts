import { route } from "@/lib/access/route";
import { Named } from "@/lib/model/pipelines/definition";
import { DestinationView, NewMute } from "@/lib/model/reliability/alerts";
import { mute } from "@/lib/reliability/alerts/mutes";

export const POST = route(
  {
    summary: "Mute a destination, or one pipeline there",
    role: "approver",
    params: Named,
    body: NewMute,
    returns: DestinationView,
  },
  ({ actor, params, body }) => mute(actor, params.name, body),
);
