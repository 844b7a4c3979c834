import { route } from "@/lib/access/route";
import { PublishView } from "@/lib/model/publishes/publish";
import { PublishId } from "@/lib/model/publishes/requests";
import { cancelAudit } from "@/lib/publishes/gate/cancel-audit";
import { getPublish } from "@/lib/publishes/read/show";

export const POST = route(
  { summary: "Cancel a running audit", role: "approver", params: PublishId, returns: PublishView },
  ({ actor, params }) => cancelAudit(actor, params.id).then(() => getPublish(params.id)),
);
