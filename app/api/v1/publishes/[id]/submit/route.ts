import { route } from "@/lib/access/route";
import { PublishView } from "@/lib/model/publishes/publish";
import { PublishId, Submission } from "@/lib/model/publishes/requests";
import { getPublish } from "@/lib/publishes/read/show";
import { isDryRun, pipelineOfPublish } from "@/lib/publishes/record/records";
import { submitPublish } from "@/lib/publishes/write/open";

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
