import { route } from "@/lib/access/route";
import { countWaiting } from "@/lib/publishes/list";
import { PublishCounts } from "@/lib/publishes/views";
import { Waiting } from "@/lib/publishes/waiting";

export const GET = route(
  {
    summary: "Count the publishes that wait for a person",
    role: "viewer",
    query: Waiting,
    returns: PublishCounts,
  },
  ({ actor, query }) => countWaiting(actor, query),
);
