import { route } from "@/lib/access/route";
import { readImpact } from "@/lib/lineage/graph/impact";
import { ImpactQuery, ImpactView } from "@/lib/lineage/views";

export const POST = route(
  {
    summary: "List everything downstream of some datasets",
    role: "viewer",
    body: ImpactQuery,
    returns: ImpactView,
  },
  ({ body }) => readImpact(body.datasets),
);
