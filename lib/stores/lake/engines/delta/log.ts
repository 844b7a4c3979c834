import { isUtf8 } from "node:buffer";
import { buffer } from "node:stream/consumers";
import { attempt } from "es-toolkit";
import { messageOf } from "@/lib/model/common/errors";
import { groupBy } from "@/lib/model/common/group-by";
import { hasQuoted } from "@/lib/model/common/quoted";
import { parseJson } from "../../../http";
import { describe, select } from "../duckdb/session";
import { withTables } from "../duckdb/tables";
import { type StoredObject, type TableFiles, UnreadableTable } from "../lake";
import { bytesIn } from "../objects";
import { workspace } from "../workspace";
import { Action } from "./actions";

const COMMIT = /^_delta_log\/(\d{20})\.json$/;
const CHECKPOINT = /^_delta_log\/(\d{20})\.checkpoint(?:\.\d{10}\.(\d{10}))?\.parquet$/;
const ANY_CHECKPOINT = /^_delta_log\/(\d{20})\.checkpoint\./;
const LARGEST_COMMIT = 256e6;
const CHECKPOINT_MEMORY = "512MB";

const notALog = ({ path }: StoredObject): Error =>
  new UnreadableTable(`\`${path}\` is not a valid part of a Delta log`);

function parseAction(line: string, object: StoredObject): Action {
  // Only a writer's own count of its transactions can be too long for a double.
  const parse = line.includes('"appId"') ? parseJson : JSON.parse;
  const [, action] = attempt(() => Action.parse(parse(line)));
  if (!action) throw notALog(object);
  return action;
}

export async function readCommit(object: StoredObject, signal: AbortSignal): Promise<Action[]> {
  if (object.size > LARGEST_COMMIT)
    throw new UnreadableTable(`\`${object.path}\` is past the metadata size limit of 256 MB`);
  const bytes = await workspace().downloads(() => buffer(bytesIn(object, signal)));
  if (!isUtf8(bytes)) throw notALog(object);
  const lines = new TextDecoder().decode(bytes).split("\n");
  return lines.filter((line) => line.trim()).map((line) => parseAction(line, object));
}

function readCheckpoint(parts: StoredObject[], signal: AbortSignal): Promise<Action[]> {
  const first = parts[0] as StoredObject;
  const table: TableFiles = {
    format: "parquet",
    files: parts.map((object) => ({ object })),
    partitionBy: [],
  };
  const limits = { memoryLimit: CHECKPOINT_MEMORY, signal };
  return withTables([table], limits, async (session, [query = ""]) => {
    const kinds = (await describe(session, query))
      .map(({ name }) => name)
      .filter((name) => Object.hasOwn(Action.shape, name));
    if (kinds.length === 0) throw notALog(first);
    const rows = await select<{ line: string }>(
      session,
      `SELECT to_json({${kinds.map((kind) => `'${kind}': "${kind}"`)}})::varchar AS line FROM (${query})`,
    );
    return rows.map(({ line }) => parseAction(line, first));
  }).catch((error: unknown) => {
    // DuckDB has found fault with the bytes themselves, and does not say in which file.
    throw hasQuoted(messageOf(error)) ? notALog(first) : error;
  });
}

const versionIn = (pattern: RegExp, { path }: StoredObject): number => Number(pattern.exec(path)?.[1] ?? -1);

/** The version of a commit or a checkpoint, and -1 for any other object. */
export const versionOf = (object: StoredObject): number =>
  Math.max(versionIn(COMMIT, object), versionIn(ANY_CHECKPOINT, object));

/** The parts of the newest checkpoint that has them all. A writer may have died half way through one. */
function newestCheckpoint(objects: StoredObject[]): StoredObject[] {
  const partsOf = ({ path }: StoredObject): number => Number(CHECKPOINT.exec(path)?.[2] ?? 1);
  const found = objects
    .filter(({ path }) => CHECKPOINT.test(path))
    .sort((a, b) => (a.path < b.path ? 1 : -1));
  const checkpoints = groupBy(found, (object) => `${versionIn(CHECKPOINT, object)} ${partsOf(object)}`);
  return (
    [...checkpoints.values()].find((parts) => parts.every((part) => partsOf(part) === parts.length)) ?? []
  );
}

/** The actions that make up the newest version, one list for the checkpoint and one for each later commit. */
export async function readLog(objects: StoredObject[], signal: AbortSignal): Promise<Action[][]> {
  const checkpoint = newestCheckpoint(objects);
  const start = checkpoint[0] ? versionIn(CHECKPOINT, checkpoint[0]) : -1;
  const commits = new Map(objects.map((object) => [versionIn(COMMIT, object), object]));
  const newest = objects.reduce((newest, object) => Math.max(newest, versionOf(object)), 0);
  const later: StoredObject[] = [];
  for (let version = start + 1; version <= newest; version++) {
    const commit = commits.get(version);
    if (!commit) {
      throw new UnreadableTable(
        `its Delta log lacks version ${version}, and has no classic checkpoint after it (V2 checkpoints cannot be read)`,
      );
    }
    later.push(commit);
  }
  return Promise.all([
    checkpoint.length > 0 ? readCheckpoint(checkpoint, signal) : [],
    ...later.map((commit) => readCommit(commit, signal)),
  ]);
}
