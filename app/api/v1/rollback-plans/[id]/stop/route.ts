import { route } from "@/lib/access/route";
import { PlanId, StartedPlanView } from "@/lib/model/publishes/rollback-plans";
import { namedForPlan } from "@/lib/publishes/rollback/named";
import { stopPlan } from "@/lib/publishes/rollback/run";
import { getPlan } from "@/lib/publishes/rollback/show";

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
