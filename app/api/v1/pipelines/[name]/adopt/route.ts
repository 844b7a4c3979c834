import { route } from "@/lib/access/route";
import { Named } from "@/lib/model/pipelines/definition";
import { HandoverView } from "@/lib/model/publishes/publish";
import { HandoverRequest } from "@/lib/model/publishes/requests";
import { handOver } from "@/lib/publishes/operations/adoption";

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
