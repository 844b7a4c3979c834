import { route } from "@/lib/access/route";
import { reauditPublish } from "@/lib/publishes/decide";
import { PublishId } from "@/lib/publishes/requests";
import { getPublish } from "@/lib/publishes/show";
import { PublishView } from "@/lib/publishes/views";

export const POST = route(
  {
    summary: "Audit a version again",
    role: "approver",
    params: PublishId,
    queue: "store calls",
    returns: PublishView,
  },
  ({ actor, params }) => reauditPublish(actor, params.id).then(() => getPublish(params.id)),
);
