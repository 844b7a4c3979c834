import { messageOf } from "@/lib/model/common/errors";
import type { Column } from "@/lib/model/stores/store";
import { HttpError } from "../../http";
import type { Change, Engine, TableInspection } from "../../store";
import { collect } from "../concurrently";
import { lakeEngine, tableColumns } from "../engines/engine";
import { folderTable } from "../engines/folder";
import type { StoredObject, TableFiles } from "../engines/lake";
import { pinnedTable } from "../engines/names";
import { layoutChanges } from "../vetting/layout";
import { refuseAmbiguous, type Vetted, vetFiles } from "../vetting/vet";
import { whyUnhooked } from "./action-file";
import { lakefs } from "./api";
import type { LakefsConfig } from "./config";
import { folderOf } from "./folders";
import { VersionRef } from "./receipt";

const DESCRIBE_MS = 30 * 60_000;

async function filesOf(
  config: LakefsConfig,
  table: string,
  commit: string,
  signal: AbortSignal,
): Promise<TableFiles | null> {
  const lake = lakefs(config, signal);
  const prefix = folderOf(lake, table);
  const objects = (await collect(lake.objects(commit, { prefix }))).map(
    ({ path, physical_address, checksum, size_bytes }): StoredObject => ({
      // A writer can declare any checksum, but lakeFS never writes to one address twice.
      id: JSON.stringify([config.url, config.repository, physical_address || [commit, path], checksum]),
      path: path.slice(prefix.length),
      url: `s3://${config.repository}/${commit}/${path}`,
      size: size_bytes,
      read: (signal) => lake.read(commit, path, { signal }),
    }),
  );
  return folderTable(objects, signal);
}

type Described = { columns: Column[]; files?: TableFiles; fault?: string };

/** Null for a folder with no data. A fault lies in the files; one of the server is thrown. A seal gives `vetted`. */
export async function describeTable(
  config: LakefsConfig,
  table: string,
  commit: string,
  vetted?: Vetted,
): Promise<Described | null> {
  const signal = AbortSignal.timeout(DESCRIBE_MS);
  try {
    const files = await filesOf(config, table, commit, signal);
    const { engine } = config;
    if (files && vetted) refuseAmbiguous(files);
    if (files && vetted && engine.kind === "duckdb")
      await vetFiles(files, vetted, { memoryLimit: engine.memoryLimit, signal });
    return files && { files, columns: await tableColumns(engine, files, signal) };
  } catch (error) {
    if (signal.aborted || (error instanceof HttpError && error.status !== 410)) throw error;
    return { columns: [], fault: messageOf(error) };
  }
}

/** Throws for a table that cannot be read, which blocks the publish with that reason. */
export async function inspectTables(config: LakefsConfig, change: Change): Promise<TableInspection[]> {
  const lake = lakefs(config);
  const head = await lake.head(change.target);
  const { unreadable } = VersionRef.parse(change.version.ref);
  const inspections: TableInspection[] = [];
  for (const { name } of change.tables) {
    const fault = unreadable.find(({ table }) => table === name)?.fault;
    if (fault) throw new Error(`\`${name}\` cannot be read: ${fault}`);
    const live = await describeTable(config, name, head);
    if (live?.fault) throw new Error(`\`${name}\` cannot be read on \`${change.target}\`: ${live.fault}`);
    const signal = AbortSignal.timeout(DESCRIBE_MS);
    const next = live && (await filesOf(config, name, change.version.id, signal));
    inspections.push({
      name,
      live: live && { columns: live.columns, sql: pinnedTable(name, head) },
      obstacles: [],
      layoutChanges: live?.files && next ? await layoutChanges(live.files, next, signal) : [],
    });
  }
  const unhooked = config.hook && (await whyUnhooked(lake, change.target, head));
  if (unhooked) inspections[0]?.obstacles.push(unhooked);
  return inspections;
}

export function engineOf(config: LakefsConfig, { target, version }: Change): Engine {
  return lakeEngine(config.engine, {
    target,
    tables: version.tables.map(({ name }) => ({ name, pin: version.id })),
    livePin: async (table, signal) => (table.includes("/") ? null : lakefs(config, signal).head(target)),
    files: (table, commit, signal) => filesOf(config, table, commit, signal),
  });
}
