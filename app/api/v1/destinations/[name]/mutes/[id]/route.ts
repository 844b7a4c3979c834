import { route } from "@/lib/access/route";
import { unmute } from "@/lib/alerts/mutes";
import { DestinationView, MuteParams } from "@/lib/alerts/views";

export const DELETE = route(
  { summary: "End a mute", role: "approver", params: MuteParams, returns: DestinationView },
  ({ actor, params }) => unmute(actor, params.name, params.id),
);
