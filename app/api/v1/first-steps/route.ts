import { route } from "@/lib/access/route";
import { readFirstSteps } from "@/lib/reliability/first-steps";
import { FirstSteps } from "@/lib/reliability/views";

export const GET = route(
  { summary: "How far the way to a first gated publish has come", role: "viewer", returns: FirstSteps },
  readFirstSteps,
);
