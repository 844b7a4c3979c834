import { route } from "@/lib/access/route";
import { listTargetTables } from "@/lib/audits/suggestions/explore";
import { pageOf } from "@/lib/model/common/paging";
import { Named } from "@/lib/model/pipelines/definition";
import { OfTarget, TargetTable } from "@/lib/model/pipelines/editing";

export const GET = route(
  {
    summary: "List the tables of a target",
    role: "admin",
    params: Named,
    query: OfTarget,
    queue: "store calls",
    returns: pageOf(TargetTable),
  },
  ({ params, query }) => listTargetTables(params.name, query.target),
);
