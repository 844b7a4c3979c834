import { route } from "@/lib/access/route";
import { suggestForTable } from "@/lib/audits/suggestions/explore";
import { Named } from "@/lib/model/pipelines/definition";
import { OfTable, Suggestions } from "@/lib/model/pipelines/editing";

export const POST = route(
  {
    summary: "Profile a table, and suggest checks that it passes",
    role: "admin",
    params: Named,
    body: OfTable,
    queue: "store calls",
    returns: Suggestions,
  },
  ({ params, body, request }) => suggestForTable(params.name, body, request.signal),
);
