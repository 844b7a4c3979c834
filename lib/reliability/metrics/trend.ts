import type { z } from "zod";
import { Prisma } from "@/lib/generated/prisma/client";
import { invalid } from "@/lib/model/common/errors";
import type { ReportView, TrendView } from "@/lib/model/reliability/metrics";
import { DAY_MS, DaysQuery, daysOf, MAX_DAYS } from "./days";
import { definedIn } from "./defined";
import { countOpen, EVERYTHING, measureEvents, measureHeadlines } from "./events";
import { groupsOf } from "./groups";
import { GroupsQuery } from "./metrics";
import { checkScope, FIRST_TIME, Moment, Scope } from "./scope";
import { measureState, type State, statesAt } from "./states";

// A window by day and against the period before. Both are read in one pass, at a fraction of what a call for each costs.

export const TrendQuery = DaysQuery.extend({
  from: Moment,
  to: Moment,
  /** When the period before began. By default it is as long as the window. */
  before: Scope.shape.from,
});
type TrendQuery = z.output<typeof TrendQuery>;

export const ReportQuery = TrendQuery.extend({ by: GroupsQuery.shape.by });

const [BEFORE, WINDOW] = [0, 1];

/** A window's days, or as many as fit that lead up to the present. Each has its `number` in `byDay`. */
function chartedDays(query: TrendQuery) {
  const [from, to, longest] = [+query.from, +query.to, MAX_DAYS * DAY_MS];
  const end = new Date(Math.min(Math.max(Date.now(), from + longest), to));
  const start = new Date(Math.max(+end - longest, from));
  const { days, dayNumber } = daysOf({ ...query, from: start, to: end });
  return {
    days: days.map((day, number) => ({ ...day, number })).slice(+start > from ? 1 : 0),
    byDay: { label: Prisma.sql`CASE WHEN at < ${end} THEN ${dayNumber} END`, cut: end },
  };
}

async function periodsOf(query: TrendQuery) {
  const { before, ...scope } = query;
  const { from, to } = scope;
  const earlier = { ...scope, from: before ?? new Date(Math.max(2 * +from - +to, FIRST_TIME)), to: from };
  await checkScope(scope);
  if (earlier.from > from)
    throw invalid("`before` is later than `from`. It is when the period before began.");
  const byPeriod = { label: Prisma.sql`(at >= ${from})::int`, cut: from };
  return { scope, earlier, both: { ...earlier, to }, byPeriod, ...chartedDays(query) };
}

/** The figures that the overview shows. */
export async function getTrend(query: TrendQuery): Promise<TrendView> {
  const { both, days, byPeriod, byDay } = await periodsOf(query);
  const headlines = await measureHeadlines(both, [byPeriod, byDay]);
  return {
    before: headlines(byPeriod, BEFORE),
    figures: headlines(byPeriod, WINDOW),
    days: days.map(({ day, number }) => ({ day, ...headlines(byDay, number) })),
  };
}

/** Every figure, and that of each group too. */
export async function getReport(query: z.output<typeof ReportQuery>): Promise<ReportView> {
  const { scope, earlier, both, days, byPeriod, byDay } = await periodsOf(query);
  const pipelines = await definedIn(scope);
  const { grouping, views } = groupsOf(pipelines, query.by);
  const byBoth = { ...grouping, label: Prisma.sql`2 * ${grouping.label} + ${byPeriod.label}` };
  const [events, open, [stateBefore, state, ...daily]] = await Promise.all([
    measureEvents(both, [byPeriod, byDay, byBoth]),
    countOpen(scope, [EVERYTHING, grouping]),
    statesAt(scope, pipelines, [earlier, scope, ...days]),
  ]);
  const periodOf = (period: number, atEnd?: State): ReportView["figures"] => ({
    ...events(byPeriod, period),
    ...measureState(atEnd),
    ...open(EVERYTHING, 0),
    groups: views((label) => ({ ...events(byBoth, 2 * label + period), ...open(grouping, label) }), atEnd),
  });
  return {
    by: query.by,
    before: periodOf(BEFORE, stateBefore),
    figures: periodOf(WINDOW, state),
    days: days.map(({ day, number }, at) => ({ day, ...events(byDay, number), ...measureState(daily[at]) })),
  };
}
