import { createWriteStream } from "node:fs";
import { pipeline } from "node:stream/promises";
import { uniqBy } from "es-toolkit";
import { groupBy } from "@/lib/model/common/group-by";
import type { Wanted } from "../cache";
import type { DeleteFile, DeletionVector, Field } from "../lake";
import { quote, text } from "../sql";
import { positionsIn } from "../vectors";
import { workspace } from "../workspace";
import { declaredTable, FILE, type LocalFile, queriedPath, ROW } from "./parquet";
import { listOf, type Session, select } from "./session";

const BYTES_PER_POSITION = 11;
const MOST_IN_A_SCRIPT = 100_000;
const TOO_MANY = "This table has too many deleted rows for a script. Query it in Spark or Trino.";
const INCOMPLETE = "A file of deleted rows lacks a path or a position";

const POSITION: Field[] = [
  { id: 2147483546, name: "file_path", type: "varchar", storedAs: ["file_path"] },
  { id: 2147483545, name: "pos", type: "bigint", storedAs: ["pos"] },
];

/** `vectorPath` is the local copy of its `vector`. */
export type LocalRows = LocalFile & { vectorPath?: string };
export type LocalDeletes = LocalFile & DeleteFile;

/** A vector as a file with one position on each line. */
export const copyOfVector = ({ id, count, read }: DeletionVector, name: string): Wanted => ({
  key: JSON.stringify(["vector", id, count]),
  size: count * BYTES_PER_POSITION,
  async write(path, signal) {
    const vector = await workspace().downloads(() => read(signal));
    function* lines() {
      for (const rows of positionsIn(vector, count, name)) yield `${rows.join("\n")}\n`;
    }
    await pipeline(lines, createWriteStream(path), { signal });
  },
});

/** Each file's origin, as a table with this alias. Positions do not apply to a file whose vector has taken them over. */
function originsOf(files: LocalRows[], alias: string, isRemote: boolean): string {
  const rows = files.map((file) => {
    const { object, vector, vectorPath, origin } = file;
    const names = [
      queriedPath(file, isRemote),
      vector ? null : object.path,
      vectorPath && !isRemote ? vectorPath : vector?.id,
      origin?.partition,
    ];
    return `(${names.map((name) => (name ? text(name) : "NULL::varchar"))}, ${origin?.sequence ?? 0}::bigint)`;
  });
  return `(VALUES ${[...new Set(rows)]}) AS ${alias} (file, location, vector, part, commit)`;
}

async function vectorRows(session: Session, files: LocalRows[], isRemote: boolean): Promise<string> {
  const read = (paths: string[]) =>
    `read_csv(${listOf(paths)}, columns = {pos: 'bigint'}, auto_detect = false, header = false,
      hive_partitioning = false, filename = 'vector', max_line_size = 100, buffer_size = 262144)`;
  const vectors = uniqBy(files, ({ vectorPath }) => vectorPath);
  if (!isRemote) return read(vectors.map(({ vectorPath = "" }) => vectorPath));
  // DuckDB alone cannot read a vector, so a script for it holds the positions.
  if (vectors.reduce((sum, { vector }) => sum + (vector?.count ?? 0), 0) > MOST_IN_A_SCRIPT) {
    return `(SELECT error(${text(TOO_MANY)})::varchar AS vector, 0 AS pos)`;
  }
  const lists: string[] = [];
  for (const { vector, vectorPath = "" } of vectors) {
    const rows = await select<{ pos: string }>(session, `SELECT pos FROM ${read([vectorPath])}`);
    lists.push(`SELECT ${text(vector?.id ?? "")} AS vector, unnest([${rows.map(({ pos }) => pos)}]) AS pos`);
  }
  return `(${lists.join(" UNION ALL ")})`;
}

/** The conditions, from Iceberg's specification, under which a row of these files deletes one of the table's. */
function matches({ equalOn, origin }: DeleteFile, gone: string): string[] {
  const equal = (equalOn ?? []).map(
    ({ name }, at) => `${gone}.key${at} IS NOT DISTINCT FROM kept.${quote(name)}`,
  );
  return [
    ...(equalOn
      ? [...equal, `${gone}.commit > origin.commit`]
      : [
          `${gone}.key0 = origin.location`,
          `${gone}.key1 = kept.${quote(ROW)}`,
          `${gone}.commit >= origin.commit`,
        ]),
    ...(equalOn && origin.isUnpartitioned ? [] : [`${gone}.part = origin.part`]),
  ];
}

/** A query for a declared table, less the rows that its vectors and its delete files take away. */
export async function liveRows(
  session: Session,
  { fields, files, deletes }: { fields: Field[]; files: LocalRows[]; deletes: LocalDeletes[] },
  isRemote = false,
): Promise<string> {
  const withVector = files.filter(({ vectorPath }) => vectorPath);
  if (files.length === 0 || withVector.length + deletes.length === 0)
    return declaredTable(session, fields, files, { isRemote });

  const joins: string[] = [];
  if (withVector.length > 0) {
    const gone = await vectorRows(session, withVector, isRemote);
    joins.push(`${gone} AS gone ON gone.vector = origin.vector AND gone.pos = kept.${quote(ROW)}`);
  }
  for (const alike of groupBy(deletes, (file) => matches(file, "").join()).values()) {
    const [first] = alike as [LocalDeletes];
    const gone = `gone${joins.length}`;
    const keys = first.equalOn ?? POSITION;
    const rows = await declaredTable(session, keys, alike, { isRemote, tracing: [FILE] });
    // A null would match no row, and so bring a deleted one back.
    const keyOf = ({ name }: Field): string =>
      first.equalOn ? `listed.${quote(name)}` : `coalesce(listed.${name}, error(${text(INCOMPLETE)}))`;
    joins.push(`(SELECT ${keys.map((key, at) => `${keyOf(key)} AS key${at}`)}, own.part, own.commit
      FROM (${rows}) AS listed JOIN ${originsOf(alike, "own", isRemote)} ON own.file = listed.${quote(FILE)}
      ) AS ${gone} ON ${matches(first, gone).join(" AND ")}`);
  }
  // A column that has been dropped still decides what was deleted by it.
  const read = uniqBy([...fields, ...deletes.flatMap(({ equalOn = [] }) => equalOn)], ({ name }) => name);
  const rows = await declaredTable(session, read, files, { isRemote, tracing: [FILE, ROW] });
  return `SELECT ${fields.map(({ name }) => `kept.${quote(name)}`)} FROM (${rows}) AS kept
    JOIN ${originsOf(files, "origin", isRemote)} ON origin.file = kept.${quote(FILE)}
    ${joins.map((join) => `ANTI JOIN ${join}`).join("\n")}`;
}
