import { route } from "@/lib/access/route";
import { describeNode } from "@/lib/lineage/graph/nodes";
import { NodeQuery, NodeView } from "@/lib/model/lineage/nodes";

export const GET = route(
  { summary: "Describe a dataset or a job", role: "viewer", query: NodeQuery, returns: NodeView },
  ({ query }) => describeNode(query),
);
