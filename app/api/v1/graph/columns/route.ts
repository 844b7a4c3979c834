import { route } from "@/lib/access/route";
import { ColumnLineageQuery, ColumnLineageView } from "@/lib/lineage/graph/column-views";
import { readColumnLineage } from "@/lib/lineage/graph/columns";

export const GET = route(
  {
    summary: "Trace a column upstream or downstream",
    role: "viewer",
    query: ColumnLineageQuery,
    returns: ColumnLineageView,
  },
  ({ query }) => readColumnLineage(query),
);
