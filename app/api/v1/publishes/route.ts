import { route } from "@/lib/access/route";
import { pageOf } from "@/lib/platform/paging";
import { listPublishes } from "@/lib/publishes/list";
import { PublishQuery } from "@/lib/publishes/requests";
import { PublishSummary } from "@/lib/publishes/views";
import { Waiting } from "@/lib/publishes/waiting";

export const GET = route(
  {
    summary: "List publishes",
    role: "viewer",
    query: PublishQuery.extend(Waiting.shape),
    returns: pageOf(PublishSummary),
  },
  ({ actor, query }) => listPublishes(actor, query),
);
