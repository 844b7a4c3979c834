import { route } from "@/lib/access/route";
import { searchNodes } from "@/lib/lineage/graph/nodes";
import { NodeRef, NodeSearchQuery } from "@/lib/lineage/views";
import { pageOf } from "@/lib/platform/paging";

export const GET = route(
  {
    summary: "Find datasets and jobs by part of a name",
    role: "viewer",
    query: NodeSearchQuery,
    returns: pageOf(NodeRef),
  },
  async ({ query }) => ({ items: await searchNodes(query.q, query.limit), next: null }),
);
