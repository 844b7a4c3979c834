import type { SchemaChange } from "@/lib/model/lineage/details";
import { columnsOf, type SchemaColumn } from "../events/facets";
import type { Fields } from "../events/values";

/** One content of a facet, and when it was reported. */
export type Held = { body: Fields; firstSeen: Date; lastSeen: Date };

function compare(before: SchemaColumn[], after: SchemaColumn[]): SchemaChange["columns"] {
  const dropped = new Map(before.map((column) => [column.name, column]));
  const changes: SchemaChange["columns"] = [];
  for (const { name, type = null } of after) {
    const was = dropped.get(name);
    dropped.delete(name);
    if (!was) changes.push({ name, change: "added", before: null, after: type });
    // A tool that leaves the type out has not changed it.
    else if (was.type && type && was.type.toLowerCase() !== type.toLowerCase()) {
      changes.push({ name, change: "retyped", before: was.type, after: type });
    }
  }
  for (const { name, type = null } of dropped.values()) {
    changes.push({ name, change: "dropped", before: type, after: null });
  }
  return changes;
}

/**
 * Newest first. Each content is stored once, with its first and last time, so the return of an earlier
 * schema shows only if it is the current one, and its moment is not known.
 */
export function schemaChanges(held: readonly Held[]): SchemaChange[] {
  const versions = held
    .map(({ body, firstSeen, lastSeen }) => ({
      columns: columnsOf(body),
      at: firstSeen,
      lastSeen,
      restored: false,
    }))
    .filter(({ columns }) => columns.length)
    .sort((a, b) => +a.at - +b.at);
  const current = versions.toSorted((a, b) => +a.lastSeen - +b.lastSeen).at(-1);
  if (current) versions.push({ ...current, at: current.lastSeen, restored: true });
  return versions
    .flatMap(({ at, restored, columns: after }, index) => {
      const columns = compare(versions[index - 1]?.columns ?? after, after);
      return columns.length ? [{ at: at.toISOString(), restored, columns }] : [];
    })
    .reverse();
}
