import { route } from "@/lib/access/route";
import { CheckRankings } from "@/lib/model/reliability/metrics";
import { rankChecks } from "@/lib/reliability/metrics/checks";
import { Scope } from "@/lib/reliability/metrics/scope";

export const GET = route(
  {
    summary: "The checks that fail most, flip, or are always waived",
    role: "viewer",
    query: Scope,
    returns: CheckRankings,
  },
  ({ query }) => rankChecks(query),
);
