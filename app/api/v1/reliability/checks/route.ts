import { route } from "@/lib/access/route";
import { rankChecks } from "@/lib/reliability/checks";
import { Scope } from "@/lib/reliability/scope";
import { CheckRankings } from "@/lib/reliability/views";

export const GET = route(
  {
    summary: "The checks that fail most, flip, or are always waived",
    role: "viewer",
    query: Scope,
    returns: CheckRankings,
  },
  ({ query }) => rankChecks(query),
);
