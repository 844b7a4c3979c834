import { route } from "@/lib/access/route";
import { cancelAudit } from "@/lib/publishes/cancel-audit";
import { PublishId } from "@/lib/publishes/requests";
import { getPublish } from "@/lib/publishes/show";
import { PublishView } from "@/lib/publishes/views";

export const POST = route(
  { summary: "Cancel a running audit", role: "approver", params: PublishId, returns: PublishView },
  ({ actor, params }) => cancelAudit(actor, params.id).then(() => getPublish(params.id)),
);
