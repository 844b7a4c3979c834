import { z } from "zod";
import { route } from "@/lib/access/route";
import { addManualEdge, listManualEdges, removeManualEdge } from "@/lib/lineage/graph/manual-edges";
import { pageOf } from "@/lib/model/common/paging";
import { EdgeName, ManualEdge } from "@/lib/model/lineage/graph";
import { NodeQuery } from "@/lib/model/lineage/nodes";

export const GET = route(
  {
    summary: "List the edges that people added to a dataset or a job",
    role: "viewer",
    query: NodeQuery,
    returns: pageOf(ManualEdge),
  },
  async ({ query }) => ({ items: await listManualEdges(query), next: null }),
);

export const POST = route(
  { summary: "Add an edge by hand", role: "approver", body: EdgeName, returns: ManualEdge },
  ({ actor, body }) => addManualEdge(actor, body),
);

export const DELETE = route(
  {
    summary: "Remove an edge that was added by hand",
    role: "approver",
    query: EdgeName,
    returns: z.object({ removed: z.boolean() }),
  },
  ({ actor, query }) => removeManualEdge(actor, query),
);
