import { route } from "@/lib/access/route";
import { retryFailed } from "@/lib/alerts/deliveries";
import { DestinationView } from "@/lib/alerts/views";
import { Named } from "@/lib/pipelines/definition";

export const POST = route(
  {
    summary: "Queue a destination's failed alerts again",
    role: "admin",
    params: Named,
    returns: DestinationView,
  },
  ({ actor, params }) => retryFailed(actor, params.name),
);
