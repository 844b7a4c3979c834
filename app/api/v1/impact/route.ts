import { route } from "@/lib/access/route";
import { impactCsv, readColumnImpact, readImpact } from "@/lib/lineage/graph/impact";
import { findNode } from "@/lib/lineage/graph/nodes";
import { DatasetImpactQuery, ImpactQuery, ImpactView } from "@/lib/model/lineage/nodes";
import { attachment } from "@/lib/platform/http/replies";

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
    const file = `impact-${dataset.name}${column ? `.${column}` : ""}`;
    return new Response(impactCsv(impact), { headers: attachment(file, "csv", "text/csv; charset=utf-8") });
  },
);
