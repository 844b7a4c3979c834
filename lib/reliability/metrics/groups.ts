import { Prisma } from "@/lib/generated/prisma/client";
import { groupBy } from "@/lib/model/common/group-by";
import type { GroupBy, GroupReliability } from "@/lib/model/reliability/metrics";
import type { Defined } from "./defined";
import type { EventFigures, Grouping } from "./events";
import { measureState, NO_STATE, type State } from "./states";

const GROUPS_OF: Record<GroupBy, (pipeline: Defined) => (string | null)[]> = {
  pipeline: ({ name }) => [name],
  owner: ({ owner }) => [owner],
  tier: ({ tier }) => [tier === null ? null : String(tier)],
  tag: ({ tags }) => (tags.length > 0 ? [...new Set(tags)] : [null]),
};

/** `grouping` labels each group by a number, for which `views` asks. */
type Groups = {
  grouping: Grouping;
  views(
    eventsOf: (label: number) => EventFigures & { openIncidents: number },
    state?: State,
  ): GroupReliability[];
};

/** A pipeline counts under each of its tags. Datasets with no pipeline are in the group null, which comes last. */
export function groupsOf(pipelines: Defined[], by: GroupBy): Groups {
  const memberships = [
    ...pipelines.flatMap((pipeline) =>
      GROUPS_OF[by](pipeline).map((group) => ({ group, name: pipeline.name, sample: pipeline.sample })),
    ),
    { group: null, name: "", sample: true },
  ];
  const groups = [...groupBy(memberships, ({ group }) => group)].sort(([a], [b]) =>
    a === null || b === null ? Number(a === null) - Number(b === null) : a.localeCompare(b),
  );
  const names = groups.flatMap(([, members]) => members.map(({ name }) => name));
  const numbers = groups.flatMap(([, members], index) => members.map(() => index));
  const grouping = {
    label: Prisma.sql`group_number`,
    join: Prisma.sql`JOIN unnest(${names}::text[], ${numbers}::int[]) AS membership (member, group_number)
      ON member = coalesce(pipeline, '')`,
  };

  const views: Groups["views"] = (eventsOf, { lags, tables, leftovers } = NO_STATE) => {
    const lagsOf = groupBy(lags, ({ pipeline }) => pipeline);
    const tablesOf = groupBy(tables, ({ pipeline }) => pipeline ?? "");
    const leftoversOf = groupBy(leftovers, ({ pipeline }) => pipeline);
    return groups.flatMap(([group, members], index) => {
      const view = {
        group,
        sample: group !== null && members.every(({ sample }) => sample),
        ...eventsOf(index),
        ...measureState({
          lags: members.flatMap(({ name }) => lagsOf.get(name) ?? []),
          tables: members.flatMap(({ name }) => tablesOf.get(name) ?? []),
          leftovers: members.flatMap(({ name }) => leftoversOf.get(name) ?? []),
        }),
      };
      const hasData =
        view.checkPassRate.total + view.coverage.total + view.mttr.count + view.openIncidents > 0;
      return hasData || members.some(({ name }) => name) ? [view] : [];
    });
  };
  return { grouping, views };
}
