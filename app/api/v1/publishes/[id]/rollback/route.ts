import { route } from "@/lib/access/route";
import { PublishView } from "@/lib/model/publishes/publish";
import { PublishId, WithReason } from "@/lib/model/publishes/requests";
import { namedForPublish } from "@/lib/publishes/gate/policy";
import { getPublish } from "@/lib/publishes/read/show";
import { rollBackPublish } from "@/lib/publishes/review/decisions";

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
