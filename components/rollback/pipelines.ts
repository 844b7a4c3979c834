import type { PlanView } from "@/lib/client/rollback-plans";

/** The pipelines whose approval rules say who may take these steps. */
export const pipelinesRolledBack = (steps: PlanView["steps"]): string[] =>
  steps.flatMap(({ action, publish }) => (action === "roll_back" ? publish.pipeline : []));
