import { route } from "@/lib/access/route";
import { Named } from "@/lib/pipelines/definition";
import { handOver } from "@/lib/publishes/handover";
import { HandoverRequest } from "@/lib/publishes/requests";
import { HandoverView } from "@/lib/publishes/views";

export const POST = route(
  {
    summary: "Bring existing tables under the gate",
    role: "admin",
    params: Named,
    body: HandoverRequest,
    queue: "store calls",
    returns: HandoverView,
  },
  ({ actor, params, body }) => handOver(actor, "adopt", params.name, body.dryRun),
);
