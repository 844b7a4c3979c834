import { route } from "@/lib/access/route";
import { PublishView } from "@/lib/model/publishes/publish";
import { Approval, PublishId } from "@/lib/model/publishes/requests";
import { getPublish } from "@/lib/publishes/read/show";
import { approvePublish } from "@/lib/publishes/review/decisions";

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
