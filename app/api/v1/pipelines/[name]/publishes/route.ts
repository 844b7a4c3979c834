import { route } from "@/lib/access/route";
import { Named } from "@/lib/pipelines/definition";
import { Reply } from "@/lib/platform/http";
import { pageOf } from "@/lib/platform/paging";
import { listPublishes } from "@/lib/publishes/list";
import { Opening, PublishQuery } from "@/lib/publishes/requests";
import { getPublish } from "@/lib/publishes/show";
import { PublishSummary, PublishView } from "@/lib/publishes/views";
import { openPublish } from "@/lib/publishes/write";

export const GET = route(
  {
    summary: "List a pipeline's publishes",
    role: "viewer",
    token: ({ name }) => name,
    params: Named,
    query: PublishQuery.omit({ pipeline: true }),
    returns: pageOf(PublishSummary),
  },
  ({ actor, params, query }) => listPublishes(actor, { ...query, pipeline: params.name }),
);

export const POST = route(
  {
    summary: "Open a branch for a key",
    role: "admin",
    token: ({ name }) => name,
    isDryRun: (_, { dryRun }) => dryRun === true,
    params: Named,
    body: Opening,
    queue: "store calls",
    returns: PublishView,
  },
  async ({ actor, params, body }) => {
    const { publish, isNew } = await openPublish(actor, params.name, body);
    return new Reply(isNew ? 201 : 200, await getPublish(publish.id));
  },
);
