import { route } from "@/lib/access/route";
import { listObservedResults, ObservedQuery } from "@/lib/audits/reports/list";
import { ObservedResultView } from "@/lib/model/audits/reports";
import { pageOf } from "@/lib/model/common/paging";
import { Named } from "@/lib/model/pipelines/definition";

export const GET = route(
  {
    summary: "List the results that tools reported for a pipeline outside any publish",
    role: "viewer",
    token: ({ name }) => name,
    params: Named,
    query: ObservedQuery,
    returns: pageOf(ObservedResultView),
  },
  ({ params, query }) => listObservedResults(params.name, query),
);
