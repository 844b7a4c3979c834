import { route } from "@/lib/access/route";
import { readStatus } from "@/lib/monitoring/status";
import { StatusView } from "@/lib/monitoring/views";

export const GET = route(
  {
    summary: "Give the server's version, clock, queue and retention",
    role: "viewer",
    token: "any",
    returns: StatusView,
  },
  () => readStatus(),
);
