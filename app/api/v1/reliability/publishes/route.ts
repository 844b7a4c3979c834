import { route } from "@/lib/access/route";
import { pageOf } from "@/lib/platform/paging";
import { ListQuery, listPublishTimes } from "@/lib/reliability/rows";
import { PublishTimeView } from "@/lib/reliability/views";

export const GET = route(
  {
    summary: "The publishes behind the time to publish",
    role: "viewer",
    query: ListQuery,
    returns: pageOf(PublishTimeView),
  },
  ({ query }) => listPublishTimes(query),
);
