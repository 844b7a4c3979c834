import { route } from "@/lib/access/route";
import { pipelineOfPublish } from "@/lib/publishes/records";
import { Patience, PublishId } from "@/lib/publishes/requests";
import { getPublish } from "@/lib/publishes/show";
import { PublishView } from "@/lib/publishes/views";
import { waitWhileInProgress } from "@/lib/publishes/wait";

export const GET = route(
  {
    summary: "Show a publish",
    role: "viewer",
    token: pipelineOfPublish,
    params: PublishId,
    query: Patience,
    returns: PublishView,
  },
  ({ params, query, request }) =>
    waitWhileInProgress(params.id, query.wait, request.signal).then(() => getPublish(params.id)),
);
