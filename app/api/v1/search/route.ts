import { route } from "@/lib/access/route";
import { searchNames } from "@/lib/lineage/details/search";
import { pageOf } from "@/lib/model/common/paging";
import { SearchHit, SearchQuery } from "@/lib/model/lineage/graph";

export const GET = route(
  {
    summary: "Find pipelines, datasets, jobs and columns by part of a name",
    role: "viewer",
    query: SearchQuery,
    returns: pageOf(SearchHit),
  },
  async ({ query }) => ({ items: await searchNames(query), next: null }),
);
