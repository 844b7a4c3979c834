import { route } from "@/lib/access/route";
import { confirmOperation } from "@/lib/publishes/confirm";
import { pipelineOfPublish } from "@/lib/publishes/records";
import { Confirmation, PublishId } from "@/lib/publishes/requests";
import { getPublish } from "@/lib/publishes/show";
import { PublishView } from "@/lib/publishes/views";

export const POST = route(
  {
    summary: "Report a publish or a rollback that the pipeline made in an external store",
    role: "admin",
    token: pipelineOfPublish,
    params: PublishId,
    body: Confirmation,
    returns: PublishView,
  },
  ({ actor, params, body }) => confirmOperation(actor, params.id, body).then(() => getPublish(params.id)),
);
