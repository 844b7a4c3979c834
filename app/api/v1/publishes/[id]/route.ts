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
  async ({ params, query, request, longPoll }) => {
    if (query.wait > 0) await longPoll(() => waitWhileInProgress(params.id, query.wait, request.signal));
    return getPublish(params.id);
  },
);
