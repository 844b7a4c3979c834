import { route } from "@/lib/access/route";
import { listTags } from "@/lib/lineage/graph/tags";
import { TagView } from "@/lib/lineage/graph/views";
import { pageOf } from "@/lib/platform/paging";

export const GET = route(
  { summary: "List the tags of jobs, datasets and pipelines", role: "viewer", returns: pageOf(TagView) },
  async () => ({ items: await listTags(), next: null }),
);
