import { route } from "@/lib/access/route";
import { Definition, Named } from "@/lib/pipelines/definition";
import { getPipeline } from "@/lib/pipelines/read";
import { PipelineView } from "@/lib/pipelines/views";
import { applyDefinition } from "@/lib/publishes/redefine";

export const GET = route(
  {
    summary: "Show a pipeline",
    role: "viewer",
    token: ({ name }) => name,
    params: Named,
    returns: PipelineView,
  },
  ({ params }) => getPipeline(params.name),
);

export const PUT = route(
  {
    summary: "Create or change a pipeline",
    role: "admin",
    params: Named,
    body: Definition,
    returns: PipelineView,
  },
  ({ actor, params, body }) => applyDefinition(actor, params.name, body).then(() => getPipeline(params.name)),
);
