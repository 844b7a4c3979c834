import { route } from "@/lib/access/route";
import { waiveCheck } from "@/lib/publishes/decide";
import { namedForPublish } from "@/lib/publishes/policy";
import { PublishId, WaiverRequest } from "@/lib/publishes/requests";
import { getPublish } from "@/lib/publishes/show";
import { PublishView } from "@/lib/publishes/views";

export const POST = route(
  {
    summary: "Waive a check that blocks a publish",
    role: "approver",
    guard: namedForPublish,
    params: PublishId,
    body: WaiverRequest,
    returns: PublishView,
  },
  ({ actor, params, body }) => waiveCheck(actor, params.id, body).then(() => getPublish(params.id)),
);
