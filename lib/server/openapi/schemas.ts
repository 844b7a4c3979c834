import { z } from "zod";
import type { JsonSchema } from "@/lib/model/api/document";

/** Modules whose exported schemas lend their names to the document's components. */
export type SchemaModules = readonly Record<string, unknown>[];

export function requestSchema(schema: z.ZodType): JsonSchema {
  const { $schema: _, ...converted } = z.toJSONSchema(schema, { io: "input", unrepresentable: "any" });
  return converted as JsonSchema;
}

/** Clients that were made from the document know these by their first names. */
const PUBLISHED_AS: Record<string, string> = { AdoptionView: "HandoverView" };

function namesOf(modules: SchemaModules): z.core.$ZodRegistry<{ id: string }> {
  const registry = z.registry<{ id: string }>();
  const taken = new Set<string>();
  for (const [id, schema] of modules.flatMap((module) => Object.entries(module))) {
    if (!(schema instanceof z.ZodObject) || taken.has(id) || registry.has(schema)) continue;
    taken.add(id);
    registry.add(schema, { id: PUBLISHED_AS[id] ?? id });
  }
  return registry;
}

/** Converts all replies at once, so that a shape which several of them hold is written out once. */
export function replySchemas(
  replies: Record<string, z.ZodType>,
  modules: SchemaModules,
): { replies: Record<string, JsonSchema>; components: Record<string, JsonSchema> } {
  const converted = z.toJSONSchema(z.object(replies), {
    metadata: namesOf(modules),
    unrepresentable: "any",
    override({ jsonSchema }) {
      // A later release may add a field, and a client made from this document must take it.
      if (jsonSchema.additionalProperties === false) delete jsonSchema.additionalProperties;
      if (jsonSchema.format === "date-time") delete jsonSchema.pattern;
    },
  });
  const { properties, $defs } = JSON.parse(
    JSON.stringify(converted).replaceAll('"#/$defs/', '"#/components/schemas/'),
  );
  return { replies: properties, components: $defs ?? {} };
}
