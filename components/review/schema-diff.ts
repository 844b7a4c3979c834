import type { Column } from "@/lib/client/publishes";

export type ColumnChange = {
  name: string;
  change: "added" | "dropped" | "retyped" | null;
  /** The column's type on either side, or null where it is absent. */
  before: string | null;
  after: string | null;
};

/** Every column of either side: the new ones in their order, then the dropped. A first publish changes none. */
export function diffColumns(before: Column[] | null, after: Column[]): ColumnChange[] {
  const earlier = new Map(before?.map(({ name, type }) => [name, type]));
  const columns = after.map(({ name, type }): ColumnChange => {
    const was = earlier.get(name) ?? null;
    earlier.delete(name);
    const change = was === null ? "added" : "retyped";
    return { name, change: before === null || was === type ? null : change, before: was, after: type };
  });
  for (const [name, type] of earlier) columns.push({ name, change: "dropped", before: type, after: null });
  return columns;
}

/** "1 column added, 2 dropped", or null when nothing changes. */
export function summarizeColumns(columns: ColumnChange[]): string | null {
  const parts: string[] = [];
  for (const kind of ["added", "dropped", "retyped"]) {
    const count = columns.filter(({ change }) => change === kind).length;
    const noun = count === 1 ? "column " : "columns ";
    if (count > 0) parts.push(`${count} ${parts.length === 0 ? noun : ""}${kind}`);
  }
  return parts.join(", ") || null;
}
