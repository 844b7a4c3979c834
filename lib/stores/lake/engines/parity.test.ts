import { type Folder, lakeOf, parquetOf } from "@/lib/testing/lake-files";
import { DIRTY } from "@/lib/testing/parity/data";
import { describeParity, lakeSubject } from "@/lib/testing/parity/suite";
import { EngineConfig } from "./config";

async function foldersOf(tables: Record<string, string>): Promise<Record<string, Folder>> {
  const folders: Record<string, Folder> = {};
  for (const [name, rows] of Object.entries(tables))
    folders[name] = { "part.parquet": await parquetOf(rows) };
  return folders;
}

describeParity({
  DuckDB: async () =>
    lakeSubject(
      EngineConfig.parse(undefined),
      lakeOf(await foldersOf(DIRTY.sealed), await foldersOf(DIRTY.live)),
    ),
});
