import { route } from "@/lib/access/route";
import { readOverview } from "@/lib/lineage/graph/graph";
import { GraphOptions, GraphView } from "@/lib/model/lineage/nodes";

export const GET = route(
  {
    summary: "Show the pipelines and the latest jobs, with their datasets",
    role: "viewer",
    query: GraphOptions,
    returns: GraphView,
  },
  ({ query }) => readOverview(query),
);
