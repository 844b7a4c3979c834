import { MASK } from "@/lib/model/common/quoted";
import type { Definition } from "@/lib/model/pipelines/definition";
import { tablesById } from "@/lib/model/pipelines/table-id";

export type Masking = {
  /** Whether any value from the data may be kept. */
  samples: boolean;
  /** Letter case is ignored, since a slip in it must not uncover a column. */
  isMasked(table: string, column: string): boolean;
  /** The sensitive columns of a table, or with no table named, of the whole pipeline. */
  sensitive(table?: string): string[];
};

export function maskingOf(definition: Pick<Definition, "samples" | "target" | "tables">): Masking {
  const tables = tablesById(definition);
  const sensitive = (table?: string): string[] =>
    tables.flatMap(({ name, sensitive = [] }) => (table === undefined || name === table ? sensitive : []));
  return {
    samples: definition.samples,
    sensitive,
    isMasked: (table, column) => sensitive(table).some((name) => name.toLowerCase() === column.toLowerCase()),
  };
}

/** A NULL stays NULL. */
export function maskRows(
  { columns, rows }: { columns: readonly string[]; rows: readonly (string | null)[][] },
  isMasked: (column: string) => boolean,
): (string | null)[][] {
  const masked = columns.map((column) => isMasked(column));
  return rows.map((row) => row.map((value, at) => (masked[at] && value !== null ? MASK : value)));
}
