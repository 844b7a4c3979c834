import { route } from "@/lib/access/route";
import { getPlan } from "@/lib/publishes/plans/show";
import { PlanId, StartedPlanView } from "@/lib/publishes/plans/views";

export const GET = route(
  {
    summary: "Show how far a rollback plan has got",
    role: "viewer",
    params: PlanId,
    returns: StartedPlanView,
  },
  ({ params }) => getPlan(params.id),
);
