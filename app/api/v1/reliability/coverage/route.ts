import { route } from "@/lib/access/route";
import { pageOf } from "@/lib/model/common/paging";
import { TableCoverage } from "@/lib/model/reliability/metrics";
import { listCoverage } from "@/lib/reliability/metrics/coverage";
import { Scope } from "@/lib/reliability/metrics/scope";

export const GET = route(
  { summary: "The tables behind coverage", role: "viewer", query: Scope, returns: pageOf(TableCoverage) },
  async ({ query }) => ({ items: await listCoverage(query), next: null }),
);
