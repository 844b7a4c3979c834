import type { CalendarDay } from "@/lib/model/reliability/metrics";
import { db } from "@/lib/platform/db/client";
import { type DaysQuery, daysOf } from "./days";
import { checkScope, inScope } from "./scope";
import { BAD_LOADS, COUNTED_RESULTS, PUBLISHED } from "./sources";

/** The days on which something happened, for each pipeline. */
export async function readCalendar(query: DaysQuery): Promise<CalendarDay[]> {
  const { scope, days, dayNumber } = daysOf(query);
  await checkScope(scope);
  const rows = await db().$queryRaw<(Omit<CalendarDay, "day"> & { number: number })[]>`
    SELECT pipeline, ${dayNumber} AS number,
           count(*) FILTER (WHERE what = 'published')::int AS published,
           count(*) FILTER (WHERE what = 'stopped')::int AS stopped,
           count(*) FILTER (WHERE what = 'got through')::int AS "gotThrough",
           count(*) FILTER (WHERE what IN ('check', 'failed check'))::int AS checks,
           count(*) FILTER (WHERE what = 'failed check')::int AS "failedChecks"
    FROM (
      SELECT pipeline, at, 'published' AS what FROM ${PUBLISHED} source
      UNION ALL
      SELECT pipeline, at, CASE WHEN stopped THEN 'stopped' ELSE 'got through' END FROM ${BAD_LOADS} source
      UNION ALL
      SELECT pipeline, at, CASE WHEN status IN ('fail', 'error') THEN 'failed check' ELSE 'check' END
      FROM ${COUNTED_RESULTS} source WHERE publish_id IS NULL) happening
    WHERE ${inScope(scope)}
    GROUP BY 1, 2 ORDER BY 1, 2`;
  return rows.map(({ number, ...counts }) => ({ ...counts, day: days[number]?.day ?? "" }));
}
