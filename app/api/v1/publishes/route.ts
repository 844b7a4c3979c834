import { route } from "@/lib/access/route";
import { pageOf } from "@/lib/platform/paging";
import { listPublishes } from "@/lib/publishes/list";
import { PublishQuery } from "@/lib/publishes/requests";
import { PublishSummary } from "@/lib/publishes/views";

export const GET = route(
  { summary: "List publishes", role: "viewer", query: PublishQuery, returns: pageOf(PublishSummary) },
  ({ query }) => listPublishes(query),
);
