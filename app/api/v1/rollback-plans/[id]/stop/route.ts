import { route } from "@/lib/access/route";
import { namedForPlan } from "@/lib/publishes/plans/named";
import { stopPlan } from "@/lib/publishes/plans/run";
import { getPlan } from "@/lib/publishes/plans/show";
import { PlanId, StartedPlanView } from "@/lib/publishes/plans/views";

export const POST = route(
  {
    summary: "Stop a rollback plan after its present step",
    role: "approver",
    guard: namedForPlan,
    params: PlanId,
    returns: StartedPlanView,
  },
  ({ actor, params }) => stopPlan(actor, params.id).then(() => getPlan(params.id)),
);
