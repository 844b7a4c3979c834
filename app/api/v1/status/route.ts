import { route } from "@/lib/access/route";
import { StatusView } from "@/lib/model/upkeep/status";
import { readStatus } from "@/lib/upkeep/monitoring/status";

export const GET = route(
  {
    summary: "Give the server's version, clock, queue and retention",
    role: "viewer",
    token: "any",
    returns: StatusView,
  },
  () => readStatus(),
);
