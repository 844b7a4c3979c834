import type { Column, StoreProblem } from "@/lib/model/stores/store";
import type { Engine } from "../../store";
import { DuckDbConfig, type EngineConfig } from "./config";
import { columnsIn, duckDbEngine } from "./duckdb/engine";
import type { Lake, TableFiles } from "./lake";
import { testTrino, trinoEngine } from "./trino/engine";

/** The engine that a store's `engine` setting chooses. It does nothing until its first query. */
export function lakeEngine(config: EngineConfig, lake: Lake): Engine {
  return config.kind === "trino" ? trinoEngine(config, lake) : duckDbEngine(config, lake);
}

/** The engine's part of a store's connection test. */
export async function testEngine(config: EngineConfig): Promise<StoreProblem[]> {
  return config.kind === "trino" ? testTrino(config) : [];
}

/** The columns for a `SealedTable` or an inspection. */
export function tableColumns(
  config: EngineConfig,
  table: TableFiles,
  signal: AbortSignal,
): Promise<Column[]> {
  return columnsIn(table, config.kind === "duckdb" ? config : DuckDbConfig.parse({ kind: "duckdb" }), signal);
}
