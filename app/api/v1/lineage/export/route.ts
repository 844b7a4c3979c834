import { z } from "zod";
import { route } from "@/lib/access/route";
import { exportEvents } from "@/lib/lineage/ingest/export";

export const GET = route(
  {
    summary: "Download every lineage event as NDJSON",
    role: "admin",
    produces: "application/x-ndjson",
    queue: "exports",
    returns: z.string(),
  },
  async () => exportEvents(),
);
