import { z } from "zod";
import { mapFewAtOnce } from "../concurrently";
import { type DataFile, type Snapshot, type TableFiles, UnreadableTable } from "../engines/lake";
import { typeName } from "../engines/sql";
import { readAvro } from "./avro";
import { findSnapshot, type TableMetadata } from "./metadata";
import { identityValues } from "./partitions";
import { fieldsOf, type TableState } from "./schema";
import { readWhole, type Storage } from "./storage";

const DELETED = 2;
const USE_TRINO = "Use Trino as the store's engine";

const Manifest = z.object({
  manifest_path: z.string(),
  partition_spec_id: z.number(),
  added_snapshot_id: z.bigint().nullish(),
  /** 0 for rows. Version 1 has no other. */
  content: z.number().nullish(),
});

const Entry = z.object({
  status: z.number(),
  snapshot_id: z.bigint().nullish(),
  data_file: z.object({
    content: z.number().nullish(),
    file_path: z.string(),
    file_format: z.string(),
    file_size_in_bytes: z.bigint(),
    partition: z.looseObject({}).transform(Object.values),
  }),
});

/** The files of one state of a table, for DuckDB. Null if the metadata no longer has its snapshot. */
export async function icebergFiles(
  metadata: TableMetadata,
  state: TableState,
  storage: Storage,
  signal: AbortSignal,
): Promise<TableFiles | null> {
  const snapshot = findSnapshot(metadata, state.snapshotId);
  if (state.snapshotId !== null && !snapshot) return null;
  const fields = fieldsOf(metadata, state);
  if (!snapshot) return { format: "declared", fields, files: [] };

  const subject = `snapshot ${state.snapshotId}`;
  const read = async <Row>(row: z.ZodType<Row>, location: string): Promise<Row[]> =>
    readAvro(row, await readWhole(storage, location, signal), location);

  async function filesIn(manifest: z.infer<typeof Manifest>): Promise<DataFile[]> {
    const entries = (await read(Entry, manifest.manifest_path)).filter(({ status }) => status !== DELETED);
    return entries.map(({ snapshot_id, data_file: file }) => {
      if (manifest.content || file.content) {
        throw new UnreadableTable(
          `${subject} has delete files, which DuckDB cannot apply. ${USE_TRINO}, or write with copy-on-write`,
        );
      }
      const { file_path: path, file_format: format } = file;
      if (format.toLowerCase() !== "parquet") {
        throw new UnreadableTable(
          `${subject} has ${format} files, and DuckDB reads only Parquet. ${USE_TRINO}`,
        );
      }
      // A path can be used again, but not by the snapshot that added it.
      const addedBy = String(snapshot_id ?? manifest.added_snapshot_id);
      return {
        object: {
          id: JSON.stringify([storage.serverOf(path), metadata["table-uuid"], addedBy, path]),
          path,
          size: Number(file.file_size_in_bytes),
          read: (signal) => storage.read(path, signal),
        },
        partition: identityValues(metadata, fields, manifest.partition_spec_id, file.partition),
      };
    });
  }

  const list = snapshot["manifest-list"];
  if (!list) throw new UnreadableTable(`${subject} has no manifest list. ${USE_TRINO}`);
  const files = await mapFewAtOnce(await read(Manifest, list), filesIn);
  return { format: "declared", fields, files: files.flat() };
}

/** One state of a table, for Trino. Null if the metadata no longer has its snapshot. */
export function icebergSnapshot(
  metadata: TableMetadata,
  state: TableState,
  table: Pick<Snapshot, "namespace" | "name">,
): Snapshot | null {
  const { snapshotId } = state;
  if (snapshotId !== null && !findSnapshot(metadata, snapshotId)) return null;
  // Trino reads a snapshot by the schema that it was written with, which may have changed since.
  const written = fieldsOf(metadata, { snapshotId });
  const columns = fieldsOf(metadata, state).map(({ id, name, type }) => ({
    name,
    type: typeName(type),
    was: written.find((field) => field.id === id)?.name ?? null,
  }));
  return { namespace: table.namespace, name: table.name, snapshotId, columns };
}
