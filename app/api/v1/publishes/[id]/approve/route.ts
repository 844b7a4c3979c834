import { route } from "@/lib/access/route";
import { approvePublish } from "@/lib/publishes/decide";
import { Approval, PublishId } from "@/lib/publishes/requests";
import { getPublish } from "@/lib/publishes/show";
import { PublishView } from "@/lib/publishes/views";

export const POST = route(
  {
    summary: "Approve a pending publish on its evidence",
    role: "approver",
    params: PublishId,
    body: Approval,
    returns: PublishView,
  },
  ({ actor, params, body }) => approvePublish(actor, params.id, body).then(() => getPublish(params.id)),
);
