import { route } from "@/lib/access/route";
import { getReliability } from "@/lib/reliability/metrics";
import { Scope } from "@/lib/reliability/scope";
import { ReliabilityView } from "@/lib/reliability/views";

export const GET = route(
  {
    summary: "Pass rates, MTTR and the other figures",
    role: "viewer",
    query: Scope,
    returns: ReliabilityView,
  },
  ({ query }) => getReliability(query),
);
