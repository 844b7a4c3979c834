import { route } from "@/lib/access/route";
import { rejectPublish } from "@/lib/publishes/decide";
import { PublishId, WithReason } from "@/lib/publishes/requests";
import { getPublish } from "@/lib/publishes/show";
import { PublishView } from "@/lib/publishes/views";

export const POST = route(
  {
    summary: "Reject a publish",
    role: "approver",
    params: PublishId,
    body: WithReason,
    returns: PublishView,
  },
  ({ actor, params, body }) => rejectPublish(actor, params.id, body.reason).then(() => getPublish(params.id)),
);
