import { route } from "@/lib/access/route";
import { PublishId, Resolution } from "@/lib/publishes/requests";
import { resolveByHand } from "@/lib/publishes/settle";
import { getPublish } from "@/lib/publishes/show";
import { PublishView } from "@/lib/publishes/views";

export const POST = route(
  {
    summary: "Say what became of an operation whose outcome is unknown",
    role: "admin",
    params: PublishId,
    body: Resolution,
    returns: PublishView,
  },
  ({ actor, params, body }) => resolveByHand(actor, params.id, body).then(() => getPublish(params.id)),
);
