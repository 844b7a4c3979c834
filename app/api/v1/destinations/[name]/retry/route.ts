import { route } from "@/lib/access/route";
import { Named } from "@/lib/model/pipelines/definition";
import { DestinationView } from "@/lib/model/reliability/alerts";
import { retryFailed } from "@/lib/reliability/alerts/deliveries";

export const POST = route(
  {
    summary: "Queue a destination's failed alerts again",
    role: "admin",
    params: Named,
    returns: DestinationView,
  },
  ({ actor, params }) => retryFailed(actor, params.name),
);
