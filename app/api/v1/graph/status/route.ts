import { route } from "@/lib/access/route";
import { readStatuses } from "@/lib/lineage/graph/status";
import { NodeStatus, StatusQuery } from "@/lib/lineage/views";
import { pageOf } from "@/lib/platform/paging";

export const POST = route(
  {
    summary: "Read the last run and the publish of each node",
    role: "viewer",
    body: StatusQuery,
    returns: pageOf(NodeStatus),
  },
  async ({ body }) => ({ items: await readStatuses(body.ids, body.at), next: null }),
);
