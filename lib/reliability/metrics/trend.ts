import type { z } from "zod";
import { Prisma } from "@/lib/generated/prisma/client";
import { invalid } from "@/lib/model/common/errors";
import type { ReportView, TrendView } from "@/lib/model/reliability/metrics";
import { DaysQuery, daysOf } from "./days";
import { definedIn } from "./defined";
import { countOpen, EVERYTHING, measureEvents, measureHeadlines } from "./events";
import { groupsOf } from "./groups";
import { GroupsQuery } from "./metrics";
import { checkScope, Scope } from "./scope";
import { measureState, type State, statesAt } from "./states";

// A window by day and against the period before. Both are read in one pass, at a fraction of what a call for each costs.

export const TrendQuery = DaysQuery.extend({
  /** When the period before began. By default it is as long as the window. */
  before: Scope.shape.from,
  /** When the daily series begins, where the window is too long for one. */
  daysFrom: Scope.shape.from,
});
type TrendQuery = z.output<typeof TrendQuery>;

export const ReportQuery = TrendQuery.extend({ by: GroupsQuery.shape.by });

const [BEFORE, WINDOW] = [0, 1];

async function periodsOf({ before, daysFrom, ...query }: TrendQuery) {
  const { scope: daily, days, dayNumber } = daysOf({ ...query, from: daysFrom ?? query.from });
  const scope = { ...daily, from: query.from ?? daily.from };
  const { from, to } = scope;
  const earlier = { ...scope, from: before ?? new Date(Math.max(2 * +from - +to, 0)), to: from };
  await checkScope(scope);
  if (earlier.from > from)
    throw invalid("`before` is later than `from`. It is when the period before began.");
  if (daily.from < from) throw invalid("`daysFrom` is earlier than `from`. It must lie inside the window.");
  const byPeriod = { label: Prisma.sql`(at >= ${from})::int`, cut: from };
  const byDay = { label: dayNumber, cut: daily.from };
  return { scope, earlier, both: { ...earlier, to }, days, byPeriod, byDay };
}

/** The figures that the overview shows. */
export async function getTrend(query: TrendQuery): Promise<TrendView> {
  const { both, days, byPeriod, byDay } = await periodsOf(query);
  const headlines = await measureHeadlines(both, [byPeriod, byDay]);
  return {
    before: headlines(byPeriod, BEFORE),
    figures: headlines(byPeriod, WINDOW),
    days: days.map(({ day }, at) => ({ day, ...headlines(byDay, at) })),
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
    days: days.map(({ day }, at) => ({ day, ...events(byDay, at), ...measureState(daily[at]) })),
  };
}
