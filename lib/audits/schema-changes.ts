import type { Definition } from "@/lib/pipelines/definition";
import type { Column } from "@/lib/stores/views";

export type SchemaChange =
  | { kind: "added" | "dropped"; column: string; type: string }
  | { kind: "retyped"; column: string; from: string; type: string };

export function compareSchemas(before: readonly Column[], after: readonly Column[]): SchemaChange[] {
  const changes = before.flatMap(({ name, type }): SchemaChange[] => {
    const now = after.find((column) => column.name === name);
    if (!now) return [{ kind: "dropped", column: name, type }];
    return now.type === type ? [] : [{ kind: "retyped", column: name, from: type, type: now.type }];
  });
  const added = after.filter(({ name }) => !before.some((column) => column.name === name));
  return [
    ...changes,
    ...added.map(({ name, type }): SchemaChange => ({ kind: "added", column: name, type })),
  ];
}

export function isAllowed(change: SchemaChange, policy: Definition["schemaChanges"]): boolean {
  return policy === "any" || (policy === "additive" && change.kind === "added");
}

export function describeChange(change: SchemaChange): string {
  const what =
    change.kind === "retyped" ? `changes from ${change.from} to ${change.type}` : `is ${change.kind}`;
  return `Column \`${change.column}\` ${what}`;
}
