import type { Actor } from "@/lib/model/access/actor";
import type { PlanView } from "@/lib/model/publishes/rollback-plans";
import { notAnApprover } from "@/lib/pipelines/named-people";
import { db, type Tx } from "@/lib/platform/db/client";
import { whyNotNamedFor } from "../gate/policy";

/** Refuses a plan whole, before its first step, unless the actor may take each rollback that is left in it. */
export async function refuseIfNotNamed(tx: Tx, actor: Actor, { steps }: PlanView): Promise<void> {
  const ids = steps.flatMap(({ action, publish }) => (action === "roll_back" ? publish.id : []));
  const publishes = await tx.publish.findMany({
    where: { id: { in: ids }, state: { not: "rolled_back" } },
    distinct: "pipelineName",
  });
  for (const publish of publishes) {
    const refusal = await whyNotNamedFor(tx, actor, publish);
    if (refusal) throw notAnApprover(refusal);
  }
}

/** For a route's `guard`. */
export async function namedForPlan(actor: Actor, { id }: { id: string }): Promise<void> {
  const started = await db().rollbackPlan.findUnique({ where: { id } });
  if (started) await refuseIfNotNamed(db(), actor, started.plan as PlanView);
}
