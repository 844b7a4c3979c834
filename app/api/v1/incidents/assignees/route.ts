import { route } from "@/lib/access/route";
import { pageOf } from "@/lib/platform/paging";
import { listAssignees } from "@/lib/reliability/incidents/list";
import { Assignee } from "@/lib/reliability/incidents/views";

export const GET = route(
  { summary: "The people that an incident can be assigned to", role: "approver", returns: pageOf(Assignee) },
  async () => ({ items: await listAssignees(), next: null }),
);
