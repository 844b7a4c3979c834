import { route } from "@/lib/access/route";
import { readStats } from "@/lib/lineage/stats";
import { Stats } from "@/lib/lineage/views";

export const GET = route(
  { summary: "Count lineage events, jobs, runs and datasets", role: "viewer", token: "any", returns: Stats },
  readStats,
);
