import { route } from "@/lib/access/route";
import { pageOf } from "@/lib/model/common/paging";
import { IncidentId, Suspect } from "@/lib/model/reliability/incidents";
import { listSuspects } from "@/lib/reliability/incidents/upstream";

export const GET = route(
  {
    summary: "The likely upstream causes of an incident",
    role: "viewer",
    params: IncidentId,
    returns: pageOf(Suspect),
  },
  async ({ params }) => ({ items: await listSuspects(params.id), next: null }),
);
