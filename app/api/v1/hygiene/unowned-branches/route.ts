import { route } from "@/lib/access/route";
import { listUnownedBranches } from "@/lib/hygiene/list";
import { UnownedBranch } from "@/lib/hygiene/views";
import { pageOf, SerialPageQuery } from "@/lib/platform/paging";

export const GET = route(
  {
    summary: "List the branches that no publish owns",
    role: "viewer",
    query: SerialPageQuery,
    returns: pageOf(UnownedBranch),
  },
  ({ query }) => listUnownedBranches(query),
);
