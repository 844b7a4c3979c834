import { route } from "@/lib/access/route";
import { readGraph } from "@/lib/lineage/graph/graph";
import { GraphQuery, GraphView } from "@/lib/model/lineage/nodes";

export const GET = route(
  {
    summary: "Walk the lineage of a dataset or a job",
    role: "viewer",
    query: GraphQuery,
    returns: GraphView,
  },
  ({ query }) => readGraph(query),
);
