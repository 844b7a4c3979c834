import { db } from "@/lib/platform/db";
import { checkScope, inScope, type Scope, timeless } from "../scope";
import type { OpenTrouble } from "../views";

/** The pipelines that have an open incident now. A check that has passed since is no longer failing. */
export async function listOpenTrouble(scope: Scope): Promise<OpenTrouble[]> {
  await checkScope(scope);
  return db().$queryRaw`
    SELECT pipeline, count(*)::int AS "openIncidents", sum(failing)::int AS "failingChecks"
    FROM incidents incident, LATERAL (
      SELECT count(*) FILTER (WHERE NOT passed) AS failing FROM (
        SELECT DISTINCT ON (check_name) passed FROM observations
        WHERE subject = incident.subject AND at >= opened_at AND check_name = ANY(checks)
        ORDER BY check_name, at DESC, passed) latest) checks_now
    WHERE ended_at IS NULL AND pipeline IS NOT NULL AND ${inScope(timeless(scope))}
    GROUP BY 1 ORDER BY 1`;
}
