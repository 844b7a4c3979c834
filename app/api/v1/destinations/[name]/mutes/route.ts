import { route } from "@/lib/access/route";
import { mute } from "@/lib/alerts/mutes";
import { DestinationView, NewMute } from "@/lib/alerts/views";
import { Named } from "@/lib/pipelines/definition";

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
