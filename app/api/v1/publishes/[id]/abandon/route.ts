import { route } from "@/lib/access/route";
import { isDryRun, pipelineOfPublish } from "@/lib/publishes/records";
import { PublishId, WithReason } from "@/lib/publishes/requests";
import { getPublish } from "@/lib/publishes/show";
import { PublishView } from "@/lib/publishes/views";
import { abandonPublish } from "@/lib/publishes/write";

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
