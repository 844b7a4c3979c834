import { route } from "@/lib/access/route";
import { pageOf } from "@/lib/platform/paging";
import { listOpenTrouble } from "@/lib/reliability/incidents/open";
import { Scope } from "@/lib/reliability/scope";
import { OpenTrouble } from "@/lib/reliability/views";

export const GET = route(
  {
    summary: "Each pipeline's open incidents and failing checks",
    role: "viewer",
    query: Scope,
    returns: pageOf(OpenTrouble),
  },
  async ({ query }) => ({ items: await listOpenTrouble(query), next: null }),
);
