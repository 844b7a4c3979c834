import { quoted } from "@/lib/model/common/quoted";

/** Some bytes of an object. */
export type Part = { start: number; length: number };

/** An object that never changes, and the way to fetch it. */
export type StoredObject = {
  /** The key of its cached copy: no other content, on any server, may ever have it. */
  id: string;
  /** Its name in messages. For `folderTable`, its path below the table's folder. */
  path: string;
  /** Where a person's own tools find it, if that is not `path`. */
  url?: string;
  size: number;
  read(signal: AbortSignal): AsyncIterable<Uint8Array>;
  readPart?(part: Part, signal: AbortSignal): AsyncIterable<Uint8Array>;
};

/** A plain type is named as in DuckDB, in lower case: `bigint`, `decimal(10,2)`, `timestamp with time zone`. */
export type FieldType = string | { struct: Field[] } | { list: FieldType } | { map: [FieldType, FieldType] };

export type Field = {
  name: string;
  type: FieldType;
  /** Finds it in a file that has field ids, whatever it was called when that was written. */
  id?: number;
  /** Finds it in a file that has none. By default its `name` does. */
  storedAs?: string[];
  /** Its value, as text, in a file that was written before it existed. */
  initial?: string;
};

/** The rows of one file that are deleted. `id` is as for an object, and `read` gives the bitmap. */
export type DeletionVector = { id: string; count: number; read(signal: AbortSignal): Promise<Buffer> };

/** Where and when Iceberg got a file, which decides what a delete file applies to. */
export type Origin = { partition: string; isUnpartitioned: boolean; sequence: bigint };

/** Its rows give the values of `equalOn` in rows that are deleted, or else their files and positions. */
export type DeleteFile = Pick<DataFile, "object" | "placedBy"> & { origin: Origin; equalOn?: Field[] };

export type DataFile = {
  object: StoredObject;
  /** Columns that have one value for the whole file, as text. */
  partition?: Record<string, string | null>;
  /** Readers take those even where the file holds the column too, as in Delta. */
  isPartitionFirst?: boolean;
  /** Other columns of which its path may tell, as `email_trunc=ann` or `born_day=1980-01-02` does. */
  placedBy?: string[];
  /** The least and the greatest value that its partition allows in other columns, as text. */
  bounds?: Record<string, [string, string]>;
  vector?: DeletionVector;
  origin?: Origin;
};

/** A table format declares its columns. */
export type DeclaredTable = {
  format: "declared";
  files: DataFile[];
  fields: Field[];
  deletes?: DeleteFile[];
  /** The only fields that a query reads. By default it may read all. */
  read?: Field[];
  /** Why its readers disagree on what it holds. No audit of such a version could hold for all of them. */
  ambiguity?: string;
};

/** Plain files have the columns that they hold, and then those of their folders. */
export type PlainTable = {
  format: "parquet" | "csv";
  files: DataFile[];
  partitionBy: { name: string; type: string }[];
};

export type TableFiles =
  | DeclaredTable
  | PlainTable
  /** Rows that lie in no file: the store writes them to `path` as Parquet. `key` and `size` are as for the cache. */
  | {
      format: "made";
      files: [];
      file: { key: string; size: number; write(path: string, signal: AbortSignal): Promise<void> };
    };

/** A table that Trino's catalog lacks. `id` tells it from an earlier one in the same place. */
export type Registration = { id?: string; location: string; metadataFile?: string };

/** A state of a table, as Trino reads it. */
export type Snapshot = {
  table: { namespace: string[]; name: string } | Registration;
  /** Iceberg's. Null for a table that has never been written to. */
  snapshotId?: string | null;
  /** The only files to read, or those to leave out. */
  files?: { paths: string[]; isExcluded: boolean; partitionBy: string[] };
  /** Called after each query. Throws if that may have read another state. */
  confirm?(): Promise<void>;
  /** By default the snapshot's own. `was` is a column's name in the snapshot, or null if it was added since. */
  columns?: { name: string; type: string; was: string | null }[];
};

/**
 * What an engine needs of a store. A pin is the store's own text for one unchangeable state of a table,
 * such as a commit or a snapshot id. Each method gives null for what does not exist, or no longer does.
 */
export type Lake = {
  target: string;
  /** The version's tables. */
  tables: { name: string; pin: string }[];
  /** A table as the target has it now. The name comes from a check, so it may be any text. */
  livePin(table: string, signal: AbortSignal): Promise<string | null>;
  /** For DuckDB. */
  files(table: string, pin: string, signal: AbortSignal): Promise<TableFiles | null>;
  /** For Trino. Several have the same columns, and together hold the rows. */
  snapshot?(table: string, pin: string, signal: AbortSignal): Promise<Snapshot | Snapshot[] | null>;
};

/** A table that exists, but that the engine cannot read correctly. The message gives the reason and the way out. */
export class UnreadableTable extends Error {}

/** A file's path for a message. Its folders may hold values of a sensitive column. */
export const fileName = (path = ""): string => (/=.*\//s.test(path) ? quoted(path) : `\`${path}\``);

export class MissingTable extends Error {
  constructor(name: string) {
    super(`table \`${name}\` does not exist`);
  }
}
