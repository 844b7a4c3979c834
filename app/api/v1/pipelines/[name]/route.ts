import { route } from "@/lib/access/route";
import { Named } from "@/lib/model/pipelines/definition";
import { BasedOn } from "@/lib/model/pipelines/editing";
import { DefinitionBody } from "@/lib/model/pipelines/file";
import { PipelineView } from "@/lib/model/pipelines/pipeline";
import { deletePipeline } from "@/lib/pipelines/delete";
import { getPipeline } from "@/lib/pipelines/read";
import { applyDefinition } from "@/lib/publishes/write/redefine";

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
    query: BasedOn,
    body: DefinitionBody,
    returns: PipelineView,
  },
  ({ actor, params, query, body }) =>
    applyDefinition(actor, params.name, body, query.basedOn).then(() => getPipeline(params.name)),
);

export const DELETE = route(
  { summary: "Delete a pipeline that has no publishes", role: "admin", params: Named, returns: PipelineView },
  ({ actor, params }) => deletePipeline(actor, params.name),
);
