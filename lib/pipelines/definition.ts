import { z } from "zod";
import { Duration } from "@/lib/platform/duration";
import { Approvers } from "./approvers";
import { Check, Identifier } from "./checks";
import { Retention } from "./retention";
import { DeclaredWatermarks } from "./watermarks";

/** The name of a pipeline or a store. It appears in addresses and on command lines. */
export const Name = z
  .string()
  .regex(
    /^[A-Za-z0-9][\w.-]{0,99}$/,
    "must be up to 100 letters, digits, `_`, `.` or `-`, and start with a letter or digit",
  );

export const Named = z.object({ name: Name });

export const TableDefinition = z.strictObject({
  name: Identifier,
  key: z.array(Identifier).min(1).optional(),
  load: z.enum(["swap", "upsert", "partition", "replace", "append"]).default("swap"),
  partitionBy: z.array(Identifier).min(1).optional(),
  quarantine: z.boolean().optional(),
  start: z.enum(["empty", "copy"]).default("empty"),
  sensitive: z.array(Identifier).max(2000).optional(),
  checks: z.array(Check).max(500).default([]),
});
export type TableDefinition = z.output<typeof TableDefinition>;

function loadFaults({ load, key, partitionBy, start, quarantine }: TableDefinition): [string, string][] {
  const rules: [boolean, string, string][] = [
    [load === "upsert" && !key, "key", "is required with `load: upsert`"],
    [load === "partition" && !partitionBy, "partitionBy", "is required with `load: partition`"],
    [load !== "partition" && !!partitionBy, "partitionBy", "goes only with `load: partition`"],
    [
      load !== "swap" && start === "copy",
      "start",
      "cannot be `copy` where the branch holds only the new rows",
    ],
    [load === "swap" && !!quarantine, "quarantine", "needs a `load` other than `swap`"],
  ];
  return rules.filter(([isBroken]) => isBroken).map(([, field, fault]) => [field, fault]);
}

export const Definition = z
  .strictObject({
    name: Name,
    description: z.string().max(2000).optional(),
    store: Name.optional(),
    target: Identifier.optional(),
    owner: z.string().min(1).max(200).optional(),
    tier: z.number().int().min(0).max(9).optional(),
    tags: z.array(z.string().min(1).max(100)).max(50).default([]),
    approval: z.enum(["manual", "auto"]).default("manual"),
    approvers: Approvers.optional(),
    autoRollback: z.boolean().default(false),
    freshness: Duration.optional(),
    watermarks: DeclaredWatermarks.optional(),
    schemaChanges: z.enum(["strict", "additive", "any"]).default("additive"),
    otherTables: z.enum(["ignore", "publish"]).default("ignore"),
    missingTables: z.enum(["block", "keep"]).default("block"),
    checkTimeout: Duration.default("10m"),
    retention: Retention.optional(),
    samples: z.boolean().default(true),
    requiredChecks: z.array(z.string().min(1).max(1000)).max(1000).default([]),
    tables: z.array(TableDefinition).max(1000).default([]),
  })
  .superRefine((definition, context) => {
    const refuse = (path: PropertyKey[], message: string): void =>
      context.addIssue({ code: "custom", path, message });
    if (definition.store && !definition.target) refuse(["target"], "is required with `store`");
    if (definition.target && !definition.store) refuse(["store"], "is required with `target`");
    if (definition.approvers && definition.approval === "auto") {
      refuse(["approvers"], "needs `approval: manual`, since automatic approval would go round them");
    }
    definition.tables.forEach((table, at) => {
      if (definition.tables.findIndex(({ name }) => name === table.name) < at) {
        refuse(["tables", at, "name"], `\`${table.name}\` is listed twice`);
      }
      for (const [field, fault] of loadFaults(table)) refuse(["tables", at, field], fault);
      table.checks.forEach(({ name }, index) => {
        if (name && table.checks.findIndex((other) => other.name === name) < index) {
          refuse(["tables", at, "checks", index, "name"], `two checks of this table are named \`${name}\``);
        }
      });
    });
  });
export type Definition = z.output<typeof Definition>;
/** A definition as a person writes it, with the defaults left out. */
export type DefinitionInput = z.input<typeof Definition>;
