import { route } from "@/lib/access/route";
import { readStatuses } from "@/lib/lineage/graph/status";
import { pageOf } from "@/lib/model/common/paging";
import { NodeStatus, StatusQuery } from "@/lib/model/lineage/nodes";

export const POST = route(
  {
    summary: "Read the last run and the publish of each node",
    role: "viewer",
    body: StatusQuery,
    returns: pageOf(NodeStatus),
  },
  async ({ body }) => ({ items: await readStatuses(body.ids, body.at), next: null }),
);
