import { route } from "@/lib/access/route";
import { pageOf } from "@/lib/platform/paging";
import { GroupsQuery, reliabilityByGroup } from "@/lib/reliability/metrics";
import { GroupReliability } from "@/lib/reliability/views";

export const GET = route(
  {
    summary: "The figures by pipeline, owner, tier or tag",
    role: "viewer",
    query: GroupsQuery,
    returns: pageOf(GroupReliability),
  },
  async ({ query }) => ({ items: await reliabilityByGroup(query, query.by), next: null }),
);
