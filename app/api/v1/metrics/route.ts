import { z } from "zod";
import { route } from "@/lib/access/route";
import { ScrapeQuery, scrape } from "@/lib/upkeep/monitoring/scrape";

export const GET = route(
  {
    summary: "Give the metrics in Prometheus's text format",
    role: "viewer",
    metricsToken: true,
    query: ScrapeQuery,
    produces: "text/plain",
    returns: z.string(),
  },
  ({ query }) => scrape(query.window),
);
