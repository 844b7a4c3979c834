import { route } from "@/lib/access/route";
import { pageOf } from "@/lib/platform/paging";
import { reliabilityByPipeline } from "@/lib/reliability/metrics";
import { Scope } from "@/lib/reliability/scope";
import { PipelineReliability } from "@/lib/reliability/views";

export const GET = route(
  {
    summary: "Pass rates and MTTR for each pipeline",
    role: "viewer",
    query: Scope,
    returns: pageOf(PipelineReliability),
  },
  async ({ query }) => ({ items: await reliabilityByPipeline(query), next: null }),
);
