import { route } from "@/lib/access/route";
import { namedForPlan } from "@/lib/publishes/plans/named";
import { resumePlan } from "@/lib/publishes/plans/run";
import { getPlan } from "@/lib/publishes/plans/show";
import { PlanId, StartedPlanView } from "@/lib/publishes/plans/views";

export const POST = route(
  {
    summary: "Go on with a rollback plan that has stopped",
    role: "approver",
    guard: namedForPlan,
    params: PlanId,
    returns: StartedPlanView,
  },
  ({ actor, params }) => resumePlan(actor, params.id).then(() => getPlan(params.id)),
);
