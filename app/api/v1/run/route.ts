import { route } from "@/lib/access/route";
import { readRun } from "@/lib/lineage/details/run";
import { RunDetails, RunQuery } from "@/lib/model/lineage/details";

export const GET = route(
  { summary: "Read a run", role: "viewer", query: RunQuery, returns: RunDetails },
  ({ query }) => readRun(query),
);
