import type { Definition } from "@/lib/model/pipelines/definition";
import type { Reading } from "../engines/duckdb/tables";
import { type TableFiles, UnreadableTable } from "../engines/lake";
import { decodeAll } from "./decode";
import { requireHeaders } from "./headers";
import { requireTruePartitions } from "./partitions";

export type Vetted = { name: string; definition?: Definition };

/** For a version alone, as `vetFiles` is. It needs no engine. */
export function refuseAmbiguous(table: TableFiles): void {
  if (table.format === "declared" && table.ambiguity) throw new UnreadableTable(table.ambiguity);
}

/**
 * Throws for files in which a consumer could find what no check has seen. It is for a version alone: a live table
 * with such a fault must stay readable, so that a publish can replace it.
 */
export async function vetFiles(
  table: TableFiles,
  { name, definition }: Vetted,
  reading: Reading,
): Promise<void> {
  const listed = definition?.tables.find((one) => one.name === name);
  if (table.format === "csv") await requireHeaders(table, listed, reading.signal);
  if ("partitionBy" in table) await requireTruePartitions(table, reading);
  await decodeAll(table, reading);
}
