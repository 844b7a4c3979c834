import { route } from "@/lib/access/route";
import { ReliabilityView } from "@/lib/model/reliability/metrics";
import { getReliability } from "@/lib/reliability/metrics/metrics";
import { Scope } from "@/lib/reliability/metrics/scope";

export const GET = route(
  {
    summary: "Pass rates, MTTR and the other figures",
    role: "viewer",
    query: Scope,
    returns: ReliabilityView,
  },
  ({ query }) => getReliability(query),
);
