import { route } from "@/lib/access/route";
import { PublishView } from "@/lib/model/publishes/publish";
import { PublishId, WithReason } from "@/lib/model/publishes/requests";
import { getPublish } from "@/lib/publishes/read/show";
import { rejectPublish } from "@/lib/publishes/review/decisions";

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
