import { route } from "@/lib/access/route";
import { PublishView } from "@/lib/model/publishes/publish";
import { PublishId, WithReason } from "@/lib/model/publishes/requests";
import { namedForPublish } from "@/lib/publishes/gate/policy";
import { getPublish } from "@/lib/publishes/read/show";
import { skipPublish } from "@/lib/publishes/watermarks/skip";

export const POST = route(
  {
    summary: "Leave a batch out, and move the watermarks past it",
    role: "approver",
    guard: namedForPublish,
    params: PublishId,
    body: WithReason,
    returns: PublishView,
  },
  ({ actor, params, body }) => skipPublish(actor, params.id, body.reason).then(() => getPublish(params.id)),
);
