import { route } from "@/lib/access/route";
import { Named } from "@/lib/model/pipelines/definition";
import { AdoptionView } from "@/lib/model/publishes/publish";
import { AdoptionRequest } from "@/lib/model/publishes/requests";
import { adoptOrEject } from "@/lib/publishes/operations/adoption";

export const POST = route(
  {
    summary: "Turn gated tables into plain ones",
    role: "admin",
    params: Named,
    body: AdoptionRequest,
    queue: "store calls",
    returns: AdoptionView,
  },
  ({ actor, params, body }) => adoptOrEject(actor, "eject", params.name, body.dryRun),
);
