import { route } from "@/lib/access/route";
import { listNeighbours } from "@/lib/lineage/graph/neighbours";
import { pageOf } from "@/lib/model/common/paging";
import { NeighboursQuery } from "@/lib/model/lineage/graph";
import { NodeRef } from "@/lib/model/lineage/nodes";

export const GET = route(
  {
    summary: "List the nodes next to a dataset or a job",
    role: "viewer",
    query: NeighboursQuery,
    returns: pageOf(NodeRef),
  },
  ({ query }) => listNeighbours(query),
);
