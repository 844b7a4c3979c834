import { route } from "@/lib/access/route";
import { pageOf, SerialPageQuery } from "@/lib/model/common/paging";
import { UnownedBranch } from "@/lib/model/upkeep/hygiene";
import { listUnownedBranches } from "@/lib/upkeep/hygiene/list";

export const GET = route(
  {
    summary: "List the branches that no publish owns",
    role: "viewer",
    query: SerialPageQuery,
    returns: pageOf(UnownedBranch),
  },
  ({ query }) => listUnownedBranches(query),
);
