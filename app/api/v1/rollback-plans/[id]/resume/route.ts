import { route } from "@/lib/access/route";
import { PlanId, StartedPlanView } from "@/lib/model/publishes/rollback-plans";
import { namedForPlan } from "@/lib/publishes/rollback/named";
import { resumePlan } from "@/lib/publishes/rollback/run";
import { getPlan } from "@/lib/publishes/rollback/show";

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
