import { route } from "@/lib/access/route";
import { PublishCounts } from "@/lib/model/publishes/publish";
import { countWaiting } from "@/lib/publishes/read/list";
import { Waiting } from "@/lib/publishes/read/waiting";

export const GET = route(
  {
    summary: "Count the publishes that wait for a person",
    role: "viewer",
    query: Waiting,
    returns: PublishCounts,
  },
  ({ actor, query }) => countWaiting(actor, query),
);
