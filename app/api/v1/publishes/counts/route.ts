import { route } from "@/lib/access/route";
import { countWaiting } from "@/lib/publishes/list";
import { PublishCounts } from "@/lib/publishes/views";

export const GET = route(
  { summary: "Count the publishes that wait for a person", role: "viewer", returns: PublishCounts },
  countWaiting,
);
