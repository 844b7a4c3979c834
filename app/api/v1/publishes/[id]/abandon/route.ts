import { route } from "@/lib/access/route";
import { PublishView } from "@/lib/model/publishes/publish";
import { PublishId, WithReason } from "@/lib/model/publishes/requests";
import { getPublish } from "@/lib/publishes/read/show";
import { isDryRun, pipelineOfPublish } from "@/lib/publishes/record/records";
import { abandonPublish } from "@/lib/publishes/write/open";

export const POST = route(
  {
    summary: "Give up a publish, as its writer",
    role: "admin",
    token: pipelineOfPublish,
    isDryRun,
    params: PublishId,
    body: WithReason,
    returns: PublishView,
  },
  ({ actor, params, body }) =>
    abandonPublish(actor, params.id, body.reason).then(() => getPublish(params.id)),
);
