import { z } from "zod";
import { route } from "@/lib/access/route";
import { addManualEdge, listManualEdges, removeManualEdge } from "@/lib/lineage/graph/manual-edges";
import { EdgeName, ManualEdge } from "@/lib/lineage/graph/views";
import { NodeQuery } from "@/lib/lineage/views";
import { pageOf } from "@/lib/platform/paging";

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
