import { route } from "@/lib/access/route";
import { Named } from "@/lib/pipelines/definition";
import { OfTarget, TargetTable } from "@/lib/pipelines/edit-views";
import { listTargetTables } from "@/lib/pipelines/explore";
import { pageOf } from "@/lib/platform/paging";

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
