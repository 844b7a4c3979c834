import { route } from "@/lib/access/route";
import { pageOf } from "@/lib/model/common/paging";
import { Named } from "@/lib/model/pipelines/definition";
import { DeliveryQuery, DeliveryView } from "@/lib/model/reliability/alerts";
import { listDeliveries } from "@/lib/reliability/alerts/deliveries";

export const GET = route(
  {
    summary: "List a destination's alerts, newest first",
    role: "viewer",
    params: Named,
    query: DeliveryQuery,
    returns: pageOf(DeliveryView),
  },
  ({ params, query }) => listDeliveries(params.name, query),
);
