import { route } from "@/lib/access/route";
import { Named } from "@/lib/pipelines/definition";
import { handOver } from "@/lib/publishes/handover";
import { HandoverRequest } from "@/lib/publishes/requests";
import { HandoverView } from "@/lib/publishes/views";

export const POST = route(
  {
    summary: "Turn gated tables into plain ones",
    role: "admin",
    params: Named,
    body: HandoverRequest,
    queue: "store calls",
    returns: HandoverView,
  },
  ({ actor, params, body }) => handOver(actor, "eject", params.name, body.dryRun),
);
