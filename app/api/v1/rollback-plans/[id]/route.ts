import { route } from "@/lib/access/route";
import { PlanId, StartedPlanView } from "@/lib/model/publishes/rollback-plans";
import { getPlan } from "@/lib/publishes/rollback/show";

export const GET = route(
  {
    summary: "Show how far a rollback plan has got",
    role: "viewer",
    params: PlanId,
    returns: StartedPlanView,
  },
  ({ params }) => getPlan(params.id),
);
