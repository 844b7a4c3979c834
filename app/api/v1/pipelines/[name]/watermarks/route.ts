import { route } from "@/lib/access/route";
import { Named } from "@/lib/model/pipelines/definition";
import { WatermarkEdit } from "@/lib/model/publishes/requests";
import { WatermarksView } from "@/lib/model/publishes/watermarks";
import { namedInPipeline } from "@/lib/pipelines/named-people";
import { setWatermarks } from "@/lib/publishes/watermarks/move";
import { getWatermarks } from "@/lib/publishes/watermarks/show";

export const GET = route(
  {
    summary: "Get a pipeline's watermarks",
    role: "viewer",
    token: ({ name }) => name,
    params: Named,
    returns: WatermarksView,
  },
  ({ params }) => getWatermarks(params.name),
);

export const PATCH = route(
  {
    summary: "Set or reset watermarks, with a reason",
    role: "approver",
    guard: namedInPipeline,
    params: Named,
    body: WatermarkEdit,
    returns: WatermarksView,
  },
  ({ actor, params, body }) => setWatermarks(actor, params.name, body).then(() => getWatermarks(params.name)),
);
