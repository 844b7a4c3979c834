import { route } from "@/lib/access/route";
import { pipelineOfPublish } from "@/lib/publishes/records";
import { PublishId } from "@/lib/publishes/requests";
import { getPublish } from "@/lib/publishes/show";
import { PublishView } from "@/lib/publishes/views";
import { submitPublish } from "@/lib/publishes/write";

export const POST = route(
  {
    summary: "Seal the branch and start its audit",
    role: "admin",
    token: pipelineOfPublish,
    params: PublishId,
    returns: PublishView,
  },
  ({ actor, params }) => submitPublish(actor, params.id).then(() => getPublish(params.id)),
);
