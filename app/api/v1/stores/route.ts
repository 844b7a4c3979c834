import { route } from "@/lib/access/route";
import { PageQuery, pageOf } from "@/lib/platform/paging";
import { listStores } from "@/lib/stores/stores";
import { StoreView } from "@/lib/stores/views";

export const GET = route(
  { summary: "List stores", role: "viewer", query: PageQuery, returns: pageOf(StoreView) },
  ({ query }) => listStores(query),
);
