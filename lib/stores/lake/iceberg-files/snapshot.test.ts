import { mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { crc32, deflateRawSync, gzipSync } from "node:zlib";
import avro from "avsc";
import fc from "fast-check";
import { snappyCompress } from "hysnappy";
import { afterAll, expect, test } from "vitest";
import { damaged, mangledRuns } from "@/lib/testing/files";
import { duckDbOver, lakeOf, linesOf, parquetOf, testLimits } from "@/lib/testing/lake-files";
import { framedVector } from "@/lib/testing/vectors";
import { avroType } from "../../avro";
import { stringifyJson } from "../../http";
import { loadDuckDb } from "../engines/duckdb/session";
import { readMetadata } from "./metadata";
import { icebergColumns } from "./schema";
import { icebergFiles } from "./snapshot";
import { storageOf } from "./storage";

const folder = mkdtempSync(join(tmpdir(), "tidegate-iceberg-"));
const fileRoot = join(folder, "lake");
mkdirSync(fileRoot);
afterAll(() => rmSync(folder, { recursive: true }));

// Its neighbour, which is in every table here too, is the same number to a double.
const SNAPSHOT = 9007199254740993n;
let written = 0;

function save(bytes: Uint8Array | string): string {
  const path = join(fileRoot, `file ${written++}%20`);
  writeFileSync(path, bytes);
  return `file://${path}`;
}

/** A Zstandard frame of one block that is stored as it is. */
function zstdFrame(block: Buffer): Buffer {
  const header = Buffer.from("28b52ffd0058000000", "hex");
  header.writeUIntLE(block.length * 8 + 1, 6, 3);
  return Buffer.concat([header, block]);
}

const PACKERS = {
  deflate: deflateRawSync,
  snappy: (block: Buffer) =>
    Buffer.concat([snappyCompress(block), Buffer.from(Uint32Array.of(crc32(block)).buffer).reverse()]),
  zstandard: zstdFrame,
};

const record = (name: string, fields: Record<string, unknown>) => ({
  type: "record",
  name,
  fields: Object.entries(fields).map(([name, type]) => ({ name, type })),
});
const LIST = record("manifest_file", {
  manifest_path: "string",
  partition_spec_id: "int",
  sequence_number: "long",
});
const ENTRY = record("manifest_entry", {
  status: "int",
  snapshot_id: ["null", "long"],
  sequence_number: ["null", "long"],
  data_file: record("r2", {
    content: "int",
    record_count: "long",
    equality_ids: { type: "array", items: "int" },
    referenced_data_file: "string",
    content_offset: "long",
    content_size_in_bytes: "long",
    file_path: "string",
    file_format: "string",
    file_size_in_bytes: "long",
    partition: record("r102", {
      day: ["null", "int"],
      at: { type: "long", logicalType: "timestamp-micros" },
      cut: "bytes",
    }),
  }),
});

async function avroOf(schema: object, records: object[], codec: keyof typeof PACKERS): Promise<Buffer> {
  const codecs: avro.CodecOptions = { [codec]: (block, done) => done(null, PACKERS[codec](block)) };
  const encoder = new avro.streams.BlockEncoder(avroType(schema), { codec, codecs });
  for (const record of records) encoder.write(record);
  return buffer(encoder.end());
}

type Listed = { bytes: Buffer; status?: number; sequence?: bigint; day?: number; [field: string]: unknown };
type Table = {
  fields: object[];
  files: Listed[];
  codec?: keyof typeof PACKERS;
  more?: object;
};

async function open({ fields, files, codec = "deflate", more }: Table) {
  const entries = files.map(({ bytes, status = 1, sequence = null, day = 20455, ...file }) => ({
    status,
    snapshot_id: SNAPSHOT,
    sequence_number: sequence,
    data_file: {
      ...{ content: 0, record_count: 1n, equality_ids: [], referenced_data_file: "" },
      ...{ content_offset: 0n, content_size_in_bytes: BigInt(bytes.length) },
      file_path: save(bytes),
      file_format: "PARQUET",
      file_size_in_bytes: BigInt(bytes.length),
      partition: { day, at: -1n, cut: Buffer.from("ff85", "hex") },
      ...file,
    },
  }));
  const manifest_path = save(await avroOf(ENTRY, entries, codec));
  const list = save(
    await avroOf(LIST, [{ manifest_path, partition_spec_id: 0, sequence_number: 5n }], codec),
  );
  const document = stringifyJson({
    "current-schema-id": 1,
    schemas: [
      { "schema-id": 0, fields },
      { "schema-id": 1, fields: [{ id: 99, name: "later", type: "int" }] },
    ],
    snapshots: [
      { "snapshot-id": SNAPSHOT - 1n, "manifest-list": "file:///nowhere" },
      { "snapshot-id": SNAPSHOT, "schema-id": 0, "manifest-list": list },
    ],
    ...more,
  });
  const storage = storageOf({ fileRoot });
  const metadata = await readMetadata(storage, save(gzipSync(document)), testLimits().signal);
  const engine = (snapshotId: string | null = String(SNAPSHOT)) => {
    const files = () => icebergFiles(metadata, { snapshotId }, storage, testLimits().signal);
    return duckDbOver({ ...lakeOf({ t: {} }), files });
  };
  const rows = (snapshotId?: string | null, sql = "FROM t ORDER BY 1") => linesOf(engine(snapshotId), sql);
  return { metadata, engine, rows, manifest: manifest_path.slice("file://".length) };
}

const ID = { id: 1, name: "id", type: "long" };
const withId = async (id: number) => ({ bytes: await parquetOf(`SELECT ${id} AS id`, "FIELD_IDS {id: 1}") });

test.each(["deflate", "snappy", "zstandard"] as const)("a snapshot is its live files (%s)", async (codec) => {
  const files = [{ ...(await withId(1)), status: 0 }, await withId(2), { ...(await withId(3)), status: 2 }];
  const { rows } = await open({ fields: [ID], files, codec });
  expect(await rows()).toEqual(["1", "2"]);
});

test("version 3's geography and nanoseconds are read whole", async () => {
  // Written by PyArrow 27: two times a nanosecond apart, and two points both as GEOGRAPHY and as bare bytes.
  const bytes = readFileSync(join(import.meta.dirname, "fixtures", "v3-types.parquet"));
  const fields = [
    { id: 1, name: "at", type: "timestamptz_ns" },
    { id: 2, name: "place", type: "geography(OGC:CRS84, spherical)" },
    { id: 3, name: "shape", type: "geometry" },
  ];
  const { rows } = await open({ fields, files: [{ bytes }] });
  expect(await rows(undefined, `SELECT concat_ws(' / ', *COLUMNS(*)) FROM t ORDER BY 1`)).toEqual([
    "2023-11-14 22:13:20.000000001 / POINT (1 2) / POINT (1 2)",
    "2023-11-14 22:13:20.000000002 / POINT (3 4) / POINT (3 4)",
  ]);
  expect(await rows(null)).toEqual([]);
});

test("a table that was never written is empty, and a snapshot that has expired is missing", async () => {
  const { rows } = await open({ fields: [ID], files: [await withId(1)] });
  expect(await rows(null)).toEqual([]);
  await expect(rows("5")).rejects.toThrow("does not exist");
});

test("columns are found by id through renames, swaps, drops and additions, at any depth", async () => {
  const old = await parquetOf(
    "SELECT 1 AS id, 'a' AS x, 'b' AS y, 'dropped' AS note, [{'was': 5}, NULL] AS items, map {'k': {'was': 6}} AS tags",
    `FIELD_IDS {id: 1, x: 2, y: 3, note: 4, items: {__duckdb_field_id: 5, element: {__duckdb_field_id: 6, was: 7}},
      tags: {__duckdb_field_id: 8, key: 9, value: {__duckdb_field_id: 10, was: 11}}}`,
  );
  const recent = await parquetOf("SELECT 2::bigint AS id, 'new' AS note", "FIELD_IDS {id: 1, note: 12}");
  const struct = (id: number) => ({ fields: [{ id, name: "now", type: "long" }] });
  const fields = [
    ID,
    { id: 3, name: "x", type: "string" },
    { id: 2, name: "y", type: "string" },
    { id: 12, name: "note", type: "string" },
    { id: 5, name: "items", type: { element: struct(7) } },
    { id: 8, name: "tags", type: { key: "string", value: struct(11) } },
    { id: 13, name: "rate", type: "decimal(4, 1)", "initial-default": "1.5" },
  ];
  const { rows, metadata } = await open({ fields, files: [{ bytes: old }, { bytes: recent }] });
  expect(await rows()).toEqual([
    "1 | b | a | ∅ | [{'now': 5}, NULL] | {'k': {'now': 6}} | 1.5",
    "2 | ∅ | ∅ | new | ∅ | ∅ | 1.5",
  ]);
  expect(icebergColumns(metadata, { snapshotId: String(SNAPSHOT) }).slice(4)).toEqual([
    { name: "items", type: 'struct("now" bigint)[]' },
    { name: "tags", type: 'map(varchar, struct("now" bigint))' },
    { name: "rate", type: "decimal(4,1)" },
  ]);
});

test("a file from Hive is read by the name mapping, with its partition's values", async () => {
  const partitions = Object.entries({ day: "date", at: "timestamptz", cut: "decimal(5,2)" });
  const fields = [ID, ...partitions.map(([name, type], at) => ({ id: at + 2, name, type }))];
  const files = [{ bytes: await parquetOf("SELECT 7 AS legacy_id") }];
  const more = {
    properties: { "schema.name-mapping.default": '[{"field-id": 1, "names": ["legacy_id"]}]' },
    "partition-spec": [2, 3, 4].map((id) => ({ "source-id": id, transform: "identity" })),
  };
  expect(await (await open({ fields, files, more })).rows()).toEqual([
    "7 | 2026-01-02 | 1969-12-31 23:59:59.999999+00 | -1.23",
  ]);
  await expect((await open({ fields, files })).rows()).rejects.toThrow("no name mapping");
});

/** The ids from 0 to 3, under a path that deletes can name. */
async function fourRows() {
  const bytes = await parquetOf("SELECT n AS id FROM range(4) AS t (n)", "FIELD_IDS {id: 1}");
  return { bytes, file_path: save(bytes).replace("file://", "") };
}

const positions = async (path: string, position: number) => ({
  content: 1,
  bytes: await parquetOf(
    `SELECT '${path}' AS file_path, ${position} AS pos`,
    "FIELD_IDS {file_path: 2147483546, pos: 2147483545}",
  ),
});

test("positions delete from their own commit back, and values only before theirs, each in its partition", async () => {
  const data = await fourRows();
  const equal = async (id: number) => ({ ...(await withId(id)), content: 2, equality_ids: [1] });
  const files = [
    data,
    await positions(data.file_path, 0),
    { ...(await positions(data.file_path, 1)), sequence: 4n },
    { ...(await positions(data.file_path, 1)), day: 1 },
    await positions("other", 1),
    { ...(await equal(2)), sequence: 6n },
    await equal(3),
    { ...(await equal(3)), sequence: 6n, day: 1 },
  ];
  expect(await (await open({ fields: [ID], files })).rows()).toEqual(["1", "3"]);
});

test("a file of positions that lacks a path or a position is refused, and a damaged one is read or refused", async () => {
  const data = await fourRows();
  const read = async (bytes) => (await open({ fields: [ID], files: [data, { bytes, content: 1 }] })).rows();
  for (const lacking of [
    await parquetOf(`SELECT '${data.file_path}' AS file_path`, "FIELD_IDS {file_path: 2147483546}"),
    await parquetOf("SELECT 0 AS pos", "FIELD_IDS {pos: 2147483545}"),
    (await positions(data.file_path, "NULL::bigint")).bytes,
  ])
    await expect(read(lacking)).rejects.toThrow("lacks a path or a position");

  const { bytes: whole } = await positions(data.file_path, 0);
  expect(await read(whole)).toEqual(["1", "2", "3"]);
  const property = fc.asyncProperty(damaged(whole), async (bytes) => {
    // A slip of ours would be a TypeError, a SyntaxError or a RangeError.
    await read(bytes).catch((error: Error) => expect(error.name, error.message).toBe("Error"));
  });
  await fc.assert(property, mangledRuns(5));
});

test("values delete in every partition if they have none, match nulls, and outlive their column", async () => {
  const ids = "FIELD_IDS {id: 1, later: 99}";
  const files = [
    { bytes: await parquetOf("FROM (VALUES (1, 7), (2, NULL), (3, 8)) AS t (id, later)", ids) },
    {
      bytes: await parquetOf("FROM (VALUES (0, 7), (0, NULL)) AS t (id, later)", ids),
      content: 2,
      equality_ids: [99],
      sequence: 6n,
      day: 1,
    },
  ];
  const more = { "partition-spec": Array(3).fill({ transform: "void" }) };
  expect(await (await open({ fields: [ID], files, more })).rows()).toEqual(["3"]);
});

test("a vector takes over from its file's positions, also in the SQL to copy", async () => {
  const [data, other] = [await fourRows(), await fourRows()];
  const vector = { bytes: framedVector(1, 2), record_count: 2n, content: 1, file_format: "PUFFIN" };
  const stale = await positions(data.file_path, 0);
  const fresh = await positions(other.file_path, 3);
  const files = [
    data,
    other,
    { ...vector, referenced_data_file: data.file_path },
    ...[stale, fresh].map((file) => ({ ...file, file_path: save(file.bytes).replace("file://", "") })),
  ];
  const { rows, engine } = await open({ fields: [ID], files });
  expect(await rows()).toEqual(["0", "0", "1", "2", "3"]);

  const own = await (await loadDuckDb()).DuckDBInstance.create();
  const script = await engine().standalone("FROM t ORDER BY 1", testLimits());
  const copied = (await (await own.connect()).runAndReadAll(script)).getRows().map(String);
  own.closeSync();
  expect(copied).toEqual(await rows());
});

test.each([
  [2, "truncate[4]", "email", false],
  [2, "bucket[8]", "email", false],
  [4, "day", "person", false],
  [2, "void", "email", true],
  [2, "truncate[4]", "id", true],
])(
  "files by field %i and %s, with `%s` hidden, are listed in SQL: %s",
  async (source, transform, hidden, isListed) => {
    const person = { id: 3, name: "person", type: { fields: [{ id: 4, name: "born", type: "date" }] } };
    const { engine } = await open({
      fields: [ID, { id: 2, name: "email", type: "string" }, person],
      files: [await withId(1)],
      more: { "partition-spec": [{ "source-id": source, transform }] },
    });
    const script = await engine().standalone("FROM t", {
      ...testLimits(),
      isHidden: (name) => name === hidden,
    });
    expect(script.includes(fileRoot)).toBe(isListed);
  },
);

test("a partition of days bounds its column", async () => {
  const fields = [ID, { id: 2, name: "at", type: "timestamptz" }];
  const more = { "partition-spec": [{ "source-id": 2, transform: "day" }] };
  const small = async (day: number, at: string) => ({
    day,
    bytes: await parquetOf(`SELECT timestamptz '${at}Z' AS "at"`, 'FIELD_IDS {"at": 2}'),
  });
  const absent = { bytes: Buffer.of(), file_size_in_bytes: 10n ** 12n };
  const files = [
    { ...absent, day: 20454 },
    await small(20455, "2026-01-02 23:59:59.999999"),
    { ...absent, day: 20456 },
  ];
  const { rows } = await open({ fields, files, more });
  expect(
    await rows(undefined, `SELECT count(*) FROM t WHERE "at" >= '2026-01-02' AND "at" < '2026-01-03'`),
  ).toEqual(["1"]);
});

test("what DuckDB would misread is refused, with the way out", async () => {
  const file = await withId(1);
  const read = async (table: Partial<Table>) =>
    (await open({ fields: [ID], files: [file], ...table })).rows();
  await expect(read({ files: [file, { ...file, content: 2, equality_ids: [7] }] })).rejects.toThrow(
    /nested or an unknown column.*Use Trino/,
  );
  await expect(read({ files: [{ ...file, file_format: "ORC" }] })).rejects.toThrow(/ORC files.*Use Trino/);
  await expect(read({ files: [{ ...file, file_path: "gs://b/k" }] })).rejects.toThrow(
    /is neither.*Use Trino/,
  );

  const { rows, manifest } = await open({ fields: [ID], files: [file] });
  const whole = readFileSync(manifest);
  for (const length of [whole.length - 20, 30, 0]) {
    writeFileSync(manifest, whole.subarray(0, length));
    await expect(rows()).rejects.toThrow("not a valid Iceberg manifest");
  }
});

test("a location on the server is read only below the store's root", async () => {
  const outside = join(folder, "lake-private");
  writeFileSync(outside, "private");
  symlinkSync(outside, join(fileRoot, "link"));
  const read = (location: string, config = {}) =>
    buffer(storageOf(config).read(location, testLimits().signal));
  for (const location of [
    outside,
    `file:${fileRoot}/../lake-private`,
    `file://${fileRoot}/link`,
    `${outside}-absent`,
  ]) {
    await expect(read(location, { fileRoot }), location).rejects.toThrow("not below");
  }
  await expect(read(save("x"))).rejects.toThrow("not below");
  expect(String(await read(save("x").replace("//", ""), { fileRoot }))).toBe("x");
});
