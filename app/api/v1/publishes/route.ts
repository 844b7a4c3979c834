import { route } from "@/lib/access/route";
import { pageOf } from "@/lib/model/common/paging";
import { PublishSummary } from "@/lib/model/publishes/publish";
import { PublishQuery } from "@/lib/model/publishes/requests";
import { listPublishes } from "@/lib/publishes/read/list";
import { Waiting } from "@/lib/publishes/read/waiting";

export const GET = route(
  {
    summary: "List publishes",
    role: "viewer",
    query: PublishQuery.extend(Waiting.shape),
    returns: pageOf(PublishSummary),
  },
  ({ actor, query }) => listPublishes(actor, query),
);
