import { route } from "@/lib/access/route";
import { Named } from "@/lib/model/pipelines/definition";
import { DestinationInput, DestinationView, SavedDestination } from "@/lib/model/reliability/alerts";
import { deleteDestination, getDestination, saveDestination } from "@/lib/reliability/alerts/destinations";

export const GET = route(
  { summary: "Show a destination", role: "viewer", params: Named, returns: DestinationView },
  ({ params }) => getDestination(params.name),
);

export const PUT = route(
  {
    summary: "Save a destination",
    role: "admin",
    params: Named,
    body: DestinationInput,
    returns: SavedDestination,
  },
  ({ actor, params, body }) => saveDestination(actor, params.name, body),
);

export const DELETE = route(
  {
    summary: "Remove a destination, with its queue and its log",
    role: "admin",
    params: Named,
    returns: DestinationView,
  },
  ({ actor, params }) => deleteDestination(actor, params.name),
);
