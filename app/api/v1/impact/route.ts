import { route } from "@/lib/access/route";
import { impactCsv, readColumnImpact, readImpact } from "@/lib/lineage/graph/impact";
import { findNode } from "@/lib/lineage/graph/nodes";
import { csvResponse } from "@/lib/model/common/csv";
import { DatasetImpactQuery, ImpactQuery, ImpactView } from "@/lib/model/lineage/nodes";

export const POST = route(
  {
    summary: "List everything downstream of some datasets",
    role: "viewer",
    body: ImpactQuery,
    returns: ImpactView,
  },
  ({ body }) => readImpact(body.datasets),
);

export const GET = route(
  {
    summary: "List everything downstream of a dataset or a column, as JSON or CSV",
    role: "viewer",
    query: DatasetImpactQuery,
    produces: "text/csv",
    returns: ImpactView,
  },
  async ({ query: { column, format, ...name } }) => {
    const dataset = await findNode({ type: "dataset", ...name });
    const impact = await (column ? readColumnImpact(dataset, column) : readImpact([dataset]));
    if (format === "json") return impact;
    return csvResponse(`impact-${dataset.name}${column ? `.${column}` : ""}`, impactCsv(impact));
  },
);
