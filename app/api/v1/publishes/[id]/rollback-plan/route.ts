import { route } from "@/lib/access/route";
import { planRollback } from "@/lib/publishes/plans/plan";
import { PlanQuery, PlanView } from "@/lib/publishes/plans/views";
import { PublishId } from "@/lib/publishes/requests";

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
