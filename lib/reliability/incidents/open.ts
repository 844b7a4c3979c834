import type { OpenTrouble } from "@/lib/model/reliability/metrics";
import { db } from "@/lib/platform/db/client";
import { checkScope, inScope, type Scope, timeless } from "../metrics/scope";

/** The pipelines that have an open incident now. A check that has passed since is no longer failing. */
export async function listOpenTrouble(scope: Scope): Promise<OpenTrouble[]> {
  await checkScope(scope);
  return db().$queryRaw`
    SELECT pipeline, count(*)::int AS "openIncidents", sum(failing)::int AS "failingChecks"
    FROM incidents incident, LATERAL (
      SELECT count(DISTINCT check_name) AS failing FROM (
        SELECT check_name, reporters[1] AS reporter, max(at) AS at FROM observations
        WHERE subject = incident.subject AND at >= opened_at AND NOT passed GROUP BY 1, 2) failure
      WHERE NOT EXISTS (
        SELECT FROM observations
        WHERE subject = incident.subject AND at > failure.at AND check_name = failure.check_name AND passed
          AND (reporter IS NULL OR reporters = '{}' OR reporter = ANY(reporters)))) checks_now
    WHERE ended_at IS NULL AND pipeline IS NOT NULL AND ${inScope(timeless(scope))}
    GROUP BY 1 ORDER BY 1`;
}
