import { route } from "@/lib/access/route";
import { listNeighbours } from "@/lib/lineage/graph/neighbours";
import { NeighboursQuery } from "@/lib/lineage/graph/views";
import { NodeRef } from "@/lib/lineage/views";
import { pageOf } from "@/lib/platform/paging";

export const GET = route(
  {
    summary: "List the nodes next to a dataset or a job",
    role: "viewer",
    query: NeighboursQuery,
    returns: pageOf(NodeRef),
  },
  ({ query }) => listNeighbours(query),
);
