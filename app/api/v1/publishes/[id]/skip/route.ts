import { route } from "@/lib/access/route";
import { namedForPublish } from "@/lib/publishes/policy";
import { PublishId, WithReason } from "@/lib/publishes/requests";
import { getPublish } from "@/lib/publishes/show";
import { PublishView } from "@/lib/publishes/views";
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
