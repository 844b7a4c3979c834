import { route } from "@/lib/access/route";
import { readStats } from "@/lib/lineage/details/stats";
import { Stats } from "@/lib/model/lineage/nodes";

export const GET = route(
  { summary: "Count lineage events, jobs, runs and datasets", role: "viewer", token: "any", returns: Stats },
  readStats,
);
