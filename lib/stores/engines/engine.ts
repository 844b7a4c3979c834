import type { Engine } from "../store";
import type { Column } from "../views";
import { DuckDbConfig, type EngineConfig } from "./config";
import { columnsIn, duckDbEngine } from "./duckdb/engine";
import type { Lake, TableFiles } from "./lake";

/** The engine that a store's `engine` setting chooses. It does nothing until its first query. */
export function lakeEngine(config: EngineConfig, lake: Lake): Engine {
  if (config.kind === "trino") throw new Error("Trino cannot be used as an engine yet");
  return duckDbEngine(config, lake);
}

/** The columns for a `SealedTable` or an inspection. */
export function tableColumns(
  config: EngineConfig,
  table: TableFiles,
  signal: AbortSignal,
): Promise<Column[]> {
  return columnsIn(table, config.kind === "duckdb" ? config : DuckDbConfig.parse({ kind: "duckdb" }), signal);
}
