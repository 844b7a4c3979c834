import { route } from "@/lib/access/route";
import { pageOf } from "@/lib/platform/paging";
import { listFreshness } from "@/lib/reliability/freshness";
import { Scope } from "@/lib/reliability/scope";
import { FreshnessView } from "@/lib/reliability/views";

export const GET = route(
  {
    summary: "The freshness lag of each pipeline",
    role: "viewer",
    query: Scope,
    returns: pageOf(FreshnessView),
  },
  async ({ query }) => ({ items: await listFreshness(query), next: null }),
);
