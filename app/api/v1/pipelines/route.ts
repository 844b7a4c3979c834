import { route } from "@/lib/access/route";
import { listPipelines } from "@/lib/pipelines/read";
import { PipelineSummary } from "@/lib/pipelines/views";
import { PageQuery, pageOf } from "@/lib/platform/paging";

export const GET = route(
  { summary: "List pipelines", role: "viewer", query: PageQuery, returns: pageOf(PipelineSummary) },
  ({ query }) => listPipelines(query),
);
