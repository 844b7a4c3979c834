import { route } from "@/lib/access/route";
import { PublishView } from "@/lib/model/publishes/publish";
import { PublishId } from "@/lib/model/publishes/requests";
import { getPublish } from "@/lib/publishes/read/show";
import { cancelAudit } from "@/lib/publishes/review/cancel-audit";

export const POST = route(
  { summary: "Cancel a running audit", role: "approver", params: PublishId, returns: PublishView },
  ({ actor, params }) => cancelAudit(actor, params.id).then(() => getPublish(params.id)),
);
