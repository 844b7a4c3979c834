import { route } from "@/lib/access/route";
import { pageOf } from "@/lib/platform/paging";
import { listCoverage } from "@/lib/reliability/coverage";
import { Scope } from "@/lib/reliability/scope";
import { TableCoverage } from "@/lib/reliability/views";

export const GET = route(
  { summary: "The tables behind coverage", role: "viewer", query: Scope, returns: pageOf(TableCoverage) },
  async ({ query }) => ({ items: await listCoverage(query), next: null }),
);
