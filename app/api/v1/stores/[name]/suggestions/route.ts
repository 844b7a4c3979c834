import { route } from "@/lib/access/route";
import { Named } from "@/lib/pipelines/definition";
import { OfTable, Suggestions } from "@/lib/pipelines/edit-views";
import { suggestForTable } from "@/lib/pipelines/explore";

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
