import { route } from "@/lib/access/route";
import { PublishView } from "@/lib/model/publishes/publish";
import { PublishId, Resolution } from "@/lib/model/publishes/requests";
import { resolveByHand } from "@/lib/publishes/operations/settle";
import { getPublish } from "@/lib/publishes/read/show";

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
