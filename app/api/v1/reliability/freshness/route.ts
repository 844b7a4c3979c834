import { route } from "@/lib/access/route";
import { pageOf } from "@/lib/model/common/paging";
import { FreshnessView } from "@/lib/model/reliability/metrics";
import { listFreshness } from "@/lib/reliability/metrics/freshness";
import { Scope } from "@/lib/reliability/metrics/scope";

export const GET = route(
  {
    summary: "The freshness lag of each pipeline",
    role: "viewer",
    query: Scope,
    returns: pageOf(FreshnessView),
  },
  async ({ query }) => ({ items: await listFreshness(query), next: null }),
);
