import { route } from "@/lib/access/route";
import { PublishView } from "@/lib/model/publishes/publish";
import { PublishId } from "@/lib/model/publishes/requests";
import { reauditPublish } from "@/lib/publishes/gate/decisions";
import { getPublish } from "@/lib/publishes/read/show";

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
