import { route } from "@/lib/access/route";
import { PublishView } from "@/lib/model/publishes/publish";
import { PublishId, WaiverRequest } from "@/lib/model/publishes/requests";
import { namedForPublish } from "@/lib/publishes/gate/policy";
import { getPublish } from "@/lib/publishes/read/show";
import { waiveCheck } from "@/lib/publishes/review/decisions";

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
