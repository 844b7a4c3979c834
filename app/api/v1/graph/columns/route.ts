import { route } from "@/lib/access/route";
import { readColumnLineage } from "@/lib/lineage/graph/columns";
import { ColumnLineageQuery, ColumnLineageView } from "@/lib/model/lineage/columns";

export const GET = route(
  {
    summary: "Trace a column upstream or downstream",
    role: "viewer",
    query: ColumnLineageQuery,
    returns: ColumnLineageView,
  },
  ({ query }) => readColumnLineage(query),
);
