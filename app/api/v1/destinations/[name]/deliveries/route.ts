import { route } from "@/lib/access/route";
import { listDeliveries } from "@/lib/alerts/deliveries";
import { DeliveryQuery, DeliveryView } from "@/lib/alerts/views";
import { Named } from "@/lib/pipelines/definition";
import { pageOf } from "@/lib/platform/paging";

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
