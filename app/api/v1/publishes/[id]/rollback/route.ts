import { route } from "@/lib/access/route";
import { rollBackPublish } from "@/lib/publishes/decide";
import { namedForPublish } from "@/lib/publishes/policy";
import { PublishId, WithReason } from "@/lib/publishes/requests";
import { getPublish } from "@/lib/publishes/show";
import { PublishView } from "@/lib/publishes/views";

export const POST = route(
  {
    summary: "Restore what a publish replaced",
    role: "approver",
    guard: namedForPublish,
    params: PublishId,
    body: WithReason,
    returns: PublishView,
  },
  ({ actor, params, body }) =>
    rollBackPublish(actor, params.id, body.reason).then(() => getPublish(params.id)),
);
