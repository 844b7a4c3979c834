import { route } from "@/lib/access/route";
import { SearchHit, SearchQuery } from "@/lib/lineage/graph/views";
import { searchNames } from "@/lib/lineage/search";
import { pageOf } from "@/lib/platform/paging";

export const GET = route(
  {
    summary: "Find pipelines, datasets, jobs and columns by part of a name",
    role: "viewer",
    query: SearchQuery,
    returns: pageOf(SearchHit),
  },
  async ({ query }) => ({ items: await searchNames(query), next: null }),
);
