import { route } from "@/lib/access/route";
import { FirstSteps } from "@/lib/model/reliability/metrics";
import { readFirstSteps } from "@/lib/reliability/metrics/first-steps";

export const GET = route(
  { summary: "How far the way to a first gated publish has come", role: "viewer", returns: FirstSteps },
  readFirstSteps,
);
