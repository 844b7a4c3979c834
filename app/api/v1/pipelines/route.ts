import { route } from "@/lib/access/route";
import { PageQuery, pageOf } from "@/lib/model/common/paging";
import { PipelineSummary } from "@/lib/model/pipelines/pipeline";
import { listPipelines } from "@/lib/pipelines/read";

export const GET = route(
  { summary: "List pipelines", role: "viewer", query: PageQuery, returns: pageOf(PipelineSummary) },
  ({ query }) => listPipelines(query),
);
