import { route } from "@/lib/access/route";
import { ColumnLineageQuery, ColumnLineageView } from "@/lib/lineage/details/column-views";
import { readColumnLineage } from "@/lib/lineage/details/columns";

export const GET = route(
  {
    summary: "Trace a column upstream or downstream",
    role: "viewer",
    query: ColumnLineageQuery,
    returns: ColumnLineageView,
  },
  ({ query }) => readColumnLineage(query),
);
