import { route } from "@/lib/access/route";
import { pageOf } from "@/lib/model/common/paging";
import { OpenTrouble } from "@/lib/model/reliability/metrics";
import { listOpenTrouble } from "@/lib/reliability/incidents/open";
import { Scope } from "@/lib/reliability/metrics/scope";

export const GET = route(
  {
    summary: "Each pipeline's open incidents and failing checks",
    role: "viewer",
    query: Scope,
    returns: pageOf(OpenTrouble),
  },
  async ({ query }) => ({ items: await listOpenTrouble(query), next: null }),
);
