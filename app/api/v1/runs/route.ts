import { route } from "@/lib/access/route";
import { listRuns } from "@/lib/lineage/runs";
import { RunsQuery, RunView } from "@/lib/lineage/views";
import { pageOf } from "@/lib/platform/paging";

export const GET = route(
  { summary: "List runs, newest first", role: "viewer", query: RunsQuery, returns: pageOf(RunView) },
  ({ query }) => listRuns(query),
);
