import { route } from "@/lib/access/route";
import { pageOf } from "@/lib/model/common/paging";
import { PublishTimeView } from "@/lib/model/reliability/metrics";
import { ListQuery, listPublishTimes } from "@/lib/reliability/metrics/rows";

export const GET = route(
  {
    summary: "The publishes behind the time to publish",
    role: "viewer",
    query: ListQuery,
    returns: pageOf(PublishTimeView),
  },
  ({ query }) => listPublishTimes(query),
);
