import { route } from "@/lib/access/route";
import { pipelineOfPublish } from "@/lib/publishes/records";
import { PublishId } from "@/lib/publishes/requests";
import { getPublish } from "@/lib/publishes/show";
import { PublishView } from "@/lib/publishes/views";

export const GET = route(
  {
    summary: "Show a publish",
    role: "viewer",
    token: pipelineOfPublish,
    params: PublishId,
    returns: PublishView,
  },
  ({ params }) => getPublish(params.id),
);
