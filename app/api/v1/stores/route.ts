import { route } from "@/lib/access/route";
import { PageQuery, pageOf } from "@/lib/model/common/paging";
import { StoreView } from "@/lib/model/stores/store";
import { listStores } from "@/lib/stores/stores";

export const GET = route(
  { summary: "List stores", role: "viewer", query: PageQuery, returns: pageOf(StoreView) },
  ({ query }) => listStores(query),
);
