import { route } from "@/lib/access/route";
import { pageOf } from "@/lib/platform/paging";
import { listSuspects } from "@/lib/reliability/incidents/upstream";
import { IncidentId, Suspect } from "@/lib/reliability/incidents/views";

export const GET = route(
  {
    summary: "The likely upstream causes of an incident",
    role: "viewer",
    params: IncidentId,
    returns: pageOf(Suspect),
  },
  async ({ params }) => ({ items: await listSuspects(params.id), next: null }),
);
