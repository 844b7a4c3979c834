import { route } from "@/lib/access/route";
import { listRuns } from "@/lib/lineage/details/runs";
import { pageOf } from "@/lib/model/common/paging";
import { RunsQuery, RunView } from "@/lib/model/lineage/nodes";

export const GET = route(
  { summary: "List runs, newest first", role: "viewer", query: RunsQuery, returns: pageOf(RunView) },
  ({ query }) => listRuns(query),
);
