import { route } from "@/lib/access/route";
import { isDryRun, pipelineOfPublish } from "@/lib/publishes/records";
import { PublishId, Submission } from "@/lib/publishes/requests";
import { getPublish } from "@/lib/publishes/show";
import { PublishView } from "@/lib/publishes/views";
import { submitPublish } from "@/lib/publishes/write";

export const POST = route(
  {
    summary: "Seal the branch and start its audit",
    role: "admin",
    token: pipelineOfPublish,
    isDryRun,
    params: PublishId,
    body: Submission,
    queue: "store calls",
    returns: PublishView,
  },
  ({ actor, params, body }) => submitPublish(actor, params.id, body).then(() => getPublish(params.id)),
);
