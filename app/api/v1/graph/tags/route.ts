import { route } from "@/lib/access/route";
import { listTags } from "@/lib/lineage/graph/tags";
import { pageOf } from "@/lib/model/common/paging";
import { TagView } from "@/lib/model/lineage/graph";

export const GET = route(
  { summary: "List the tags of jobs, datasets and pipelines", role: "viewer", returns: pageOf(TagView) },
  async () => ({ items: await listTags(), next: null }),
);
