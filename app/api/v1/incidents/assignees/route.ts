import { route } from "@/lib/access/route";
import { pageOf } from "@/lib/model/common/paging";
import { Assignee } from "@/lib/model/reliability/incidents";
import { listAssignees } from "@/lib/reliability/incidents/list";

export const GET = route(
  { summary: "The people that an incident can be assigned to", role: "approver", returns: pageOf(Assignee) },
  async () => ({ items: await listAssignees(), next: null }),
);
