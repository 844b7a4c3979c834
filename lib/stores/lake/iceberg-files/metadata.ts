import { promisify } from "node:util";
import { gunzip } from "node:zlib";
import { z } from "zod";
import { Int64, parseJson } from "../../http";
import { UnreadableTable } from "../engines/lake";
import { readWhole, type Storage } from "./storage";

const LARGEST_UNPACKED = 256e6;

export type IcebergField = { id: number; name: string; type: IcebergType; "initial-default"?: unknown };
export type IcebergType =
  string | { fields: IcebergField[] } | { element: IcebergType } | { key: IcebergType; value: IcebergType };

const IcebergType: z.ZodType<IcebergType> = z.lazy(() =>
  z.union([
    z.string(),
    z.object({ fields: z.array(IcebergField) }),
    z.object({ element: IcebergType }),
    z.object({ key: IcebergType, value: IcebergType }),
  ]),
);

const IcebergField = z.object({
  id: z.number(),
  name: z.string(),
  type: IcebergType,
  required: z.boolean().optional(),
  "initial-default": z.unknown().optional(),
});

const Schema = z.object({ "schema-id": z.number().default(0), fields: z.array(IcebergField) });
const PartitionFields = z.array(z.object({ "source-id": z.number().optional(), transform: z.string() }));

/** What reading a table needs of its metadata, as `parseJson` gives it. Version 1 has `schema` and `partition-spec`. */
export const TableMetadata = z.object({
  "table-uuid": z.string().optional(),
  "current-schema-id": z.number().optional(),
  schemas: z.array(Schema).optional(),
  schema: Schema.optional(),
  "partition-specs": z.array(z.object({ "spec-id": z.number(), fields: PartitionFields })).optional(),
  "partition-spec": PartitionFields.optional(),
  properties: z.record(z.string(), z.string()).nullish(),
  snapshots: z
    .array(
      z.object({
        // Text is taken too, so that metadata can be parsed twice.
        "snapshot-id": Int64.or(z.string()),
        "schema-id": z.number().nullish(),
        "manifest-list": z.string().optional(),
        summary: z.record(z.string(), z.string()).nullish(),
      }),
    )
    .nullish(),
});
export type TableMetadata = z.output<typeof TableMetadata>;

export const findSnapshot = (metadata: TableMetadata, snapshotId: string | null) =>
  metadata.snapshots?.find((snapshot) => snapshot["snapshot-id"] === snapshotId);

/** For a catalog that gives only a metadata file's location. */
export async function readMetadata(
  storage: Storage,
  location: string,
  signal: AbortSignal,
): Promise<TableMetadata> {
  const stored = await readWhole(storage, location, signal);
  try {
    const isPacked = stored[0] === 0x1f && stored[1] === 0x8b;
    const bytes = isPacked ? await promisify(gunzip)(stored, { maxOutputLength: LARGEST_UNPACKED }) : stored;
    return TableMetadata.parse(parseJson(new TextDecoder().decode(bytes)));
  } catch {
    throw new UnreadableTable(`\`${location}\` is not an Iceberg table's metadata`);
  }
}
