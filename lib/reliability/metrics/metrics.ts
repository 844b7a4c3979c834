import {
  type DayView,
  GroupBy,
  type GroupReliability,
  type PipelineReliability,
  type ReliabilityView,
} from "@/lib/model/reliability/metrics";
import { type DaysQuery, daysOf } from "./days";
import { definedIn } from "./defined";
import { countOpen, EVERYTHING, measureEvents } from "./events";
import { groupsOf } from "./groups";
import { checkScope, pipelinesIn, Scope } from "./scope";
import { measureState, statesAt } from "./states";

export const GroupsQuery = Scope.extend({ by: GroupBy.default("pipeline") });

export async function getReliability(scope: Scope): Promise<ReliabilityView> {
  await checkScope(scope);
  const [events, open, [state]] = await Promise.all([
    measureEvents(scope, [EVERYTHING]),
    countOpen(scope, [EVERYTHING]),
    definedIn(scope).then((pipelines) => statesAt(scope, pipelines, [scope])),
  ]);
  return { ...events(EVERYTHING, 0), ...measureState(state), ...open(EVERYTHING, 0) };
}

/** Every day of the window, those with no data included. */
export async function reliabilityByDay(query: DaysQuery): Promise<DayView[]> {
  const { scope, days, dayNumber } = daysOf(query);
  await checkScope(scope);
  const byDay = { label: dayNumber };
  const [events, states] = await Promise.all([
    measureEvents(scope, [byDay]),
    definedIn(scope).then((pipelines) => statesAt(scope, pipelines, days)),
  ]);
  return days.map(({ day }, at) => ({ day, ...events(byDay, at), ...measureState(states[at]) }));
}

export async function reliabilityByGroup(scope: Scope, by: GroupBy): Promise<GroupReliability[]> {
  await checkScope(scope);
  const pipelines = await definedIn(scope);
  const { grouping, views } = groupsOf(pipelines, by);
  const [events, open, [state]] = await Promise.all([
    measureEvents(scope, [grouping]),
    countOpen(scope, [grouping]),
    statesAt(scope, pipelines, [scope]),
  ]);
  return views((label) => ({ ...events(grouping, label), ...open(grouping, label) }), state);
}

export async function reliabilityByPipeline(scope: Scope): Promise<PipelineReliability[]> {
  const [groups, pipelines] = await Promise.all([reliabilityByGroup(scope, "pipeline"), pipelinesIn(scope)]);
  const owners = new Map(pipelines.map(({ name, owner }) => [name, owner]));
  return groups.flatMap(({ group, ...view }) =>
    group === null ? [] : [{ pipeline: group, owner: owners.get(group) ?? null, ...view }],
  );
}
