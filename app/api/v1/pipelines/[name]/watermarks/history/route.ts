import { route } from "@/lib/access/route";
import { Named } from "@/lib/pipelines/definition";
import { pageOf } from "@/lib/platform/paging";
import { WatermarkHistoryQuery } from "@/lib/publishes/requests";
import { listWatermarkChanges } from "@/lib/publishes/watermarks/show";
import { WatermarkChangeView } from "@/lib/publishes/watermarks/views";

export const GET = route(
  {
    summary: "List the changes of a pipeline's watermarks, newest first",
    role: "viewer",
    token: ({ name }) => name,
    params: Named,
    query: WatermarkHistoryQuery,
    returns: pageOf(WatermarkChangeView),
  },
  ({ params, query }) => listWatermarkChanges(params.name, query),
);
