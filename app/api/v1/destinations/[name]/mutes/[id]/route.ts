import { route } from "@/lib/access/route";
import { DestinationView, MuteParams } from "@/lib/model/reliability/alerts";
import { unmute } from "@/lib/reliability/alerts/mutes";

export const DELETE = route(
  { summary: "End a mute", role: "approver", params: MuteParams, returns: DestinationView },
  ({ actor, params }) => unmute(actor, params.name, params.id),
);
