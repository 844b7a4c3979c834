import { route } from "@/lib/access/route";
import { summarizeIngest } from "@/lib/lineage/ingest/inspector";
import { IngestSummary } from "@/lib/model/lineage/ingest";

export const GET = route(
  {
    summary: "When lineage last arrived, and how much has not reached the graph",
    role: "viewer",
    returns: IngestSummary,
  },
  summarizeIngest,
);
