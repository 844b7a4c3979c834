import { route } from "@/lib/access/route";
import { PublishId } from "@/lib/model/publishes/requests";
import { PlanQuery, PlanView } from "@/lib/model/publishes/rollback-plans";
import { planRollback } from "@/lib/publishes/rollback/plan";

export const GET = route(
  {
    summary: "Work out what it takes to undo a publish, or to return to it",
    role: "viewer",
    params: PublishId,
    query: PlanQuery,
    returns: PlanView,
  },
  ({ params, query }) => planRollback(params.id, query),
);
