import type { Pipeline } from "@/lib/generated/prisma/client";
import { namesOf } from "@/lib/model/common/text";
import type { Definition, TableDefinition } from "@/lib/model/pipelines/definition";
import { liveModelTables } from "@/lib/pipelines/dbt/live";
import { sharedDefinitionOf } from "@/lib/pipelines/pipelines";
import { db } from "@/lib/platform/db/client";
import { pipelinesIn, type Scope } from "./scope";

/** A pipeline with its present definition, and its live dbt models. */
export type Defined = Omit<Pipeline, "definition"> & { definition: Definition; models: TableDefinition[] };

export async function definedIn(scope: Scope): Promise<Defined[]> {
  const pipelines = await pipelinesIn(scope);
  const models = await liveModelTables(db(), namesOf(pipelines));
  return pipelines.map((pipeline) => ({
    ...pipeline,
    definition: sharedDefinitionOf(pipeline),
    models: models.get(pipeline.name) ?? [],
  }));
}
