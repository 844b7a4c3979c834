import { route } from "@/lib/access/route";
import { PublishView } from "@/lib/model/publishes/publish";
import { PublishId } from "@/lib/model/publishes/requests";
import { getPublish } from "@/lib/publishes/read/show";
import { reauditPublish } from "@/lib/publishes/review/decisions";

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
