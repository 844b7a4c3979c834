import { route } from "@/lib/access/route";
import { PublishView } from "@/lib/model/publishes/publish";
import { Confirmation, PublishId } from "@/lib/model/publishes/requests";
import { confirmOperation } from "@/lib/publishes/operations/confirm";
import { getPublish } from "@/lib/publishes/read/show";
import { pipelineOfPublish } from "@/lib/publishes/record/records";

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
