import { route } from "@/lib/access/route";
import { Named } from "@/lib/pipelines/definition";
import { RevisionView } from "@/lib/pipelines/edit-views";
import { listRevisions } from "@/lib/pipelines/revisions";
import { pageOf, SerialPageQuery } from "@/lib/platform/paging";

export const GET = route(
  {
    summary: "List a pipeline's revisions, newest first",
    role: "viewer",
    token: ({ name }) => name,
    params: Named,
    query: SerialPageQuery,
    returns: pageOf(RevisionView),
  },
  ({ params, query }) => listRevisions(params.name, query),
);
