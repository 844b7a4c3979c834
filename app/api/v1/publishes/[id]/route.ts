import { route } from "@/lib/access/route";
import { PublishView } from "@/lib/model/publishes/publish";
import { Patience, PublishId } from "@/lib/model/publishes/requests";
import { getPublish } from "@/lib/publishes/read/show";
import { waitWhileInProgress } from "@/lib/publishes/read/wait";
import { pipelineOfPublish } from "@/lib/publishes/record/records";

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
