import { route } from "@/lib/access/route";
import { pageOf } from "@/lib/model/common/paging";
import { GroupReliability } from "@/lib/model/reliability/metrics";
import { GroupsQuery, reliabilityByGroup } from "@/lib/reliability/metrics/metrics";

export const GET = route(
  {
    summary: "The figures by pipeline, owner, tier or tag",
    role: "viewer",
    query: GroupsQuery,
    returns: pageOf(GroupReliability),
  },
  async ({ query }) => ({ items: await reliabilityByGroup(query, query.by), next: null }),
);
