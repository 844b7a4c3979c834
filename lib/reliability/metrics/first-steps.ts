import type { FirstSteps } from "@/lib/model/reliability/metrics";
import { db } from "@/lib/platform/db/client";
import { RESULTS } from "./sources";

/** How far a new user has come. The sample is not their own work, so it ticks nothing. */
export async function readFirstSteps(): Promise<FirstSteps> {
  const [steps] = await db().$queryRaw<[FirstSteps]>`
    WITH own AS (SELECT * FROM pipelines WHERE NOT sample)
    SELECT EXISTS (SELECT FROM stores WHERE name NOT IN (SELECT store FROM pipelines WHERE sample AND store IS NOT NULL))
             AS "hasStore",
           (SELECT name FROM own WHERE store IS NOT NULL ORDER BY created_at LIMIT 1) AS pipeline,
           (SELECT id FROM publishes WHERE pipeline IN (SELECT name FROM own) AND origin <> 'adoption'
              AND NOT dry_run ORDER BY seq DESC LIMIT 1) AS "publishId",
           EXISTS (SELECT FROM publishes WHERE pipeline IN (SELECT name FROM own) AND origin <> 'adoption'
                   AND published_at IS NOT NULL) AS "hasPublished",
           EXISTS (SELECT FROM ${RESULTS} result) AS "hasResults",
           EXISTS (SELECT FROM publishes WHERE NOT dry_run) AS gated`;
  return steps;
}
