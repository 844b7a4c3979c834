import type { Engine, SealedTable } from "../store";
import { relationsIn } from "./catalog";
import type { PostgresConfig } from "./config";
import { inTransaction } from "./connection";
import { postgresEngine } from "./engine";

export async function exploreTarget(
  config: PostgresConfig,
  target: string,
): Promise<{ tables: SealedTable[]; engine: Engine }> {
  const relations = await inTransaction(config, (session) => relationsIn(session, target));
  const tables = relations
    .filter(({ isPartition }) => !isPartition)
    .map(({ name, columns }) => ({ name, columns }));
  // To the engine a version is a schema, so the target can stand in for one.
  const version = { id: target, tables, ref: {} };
  return { tables, engine: postgresEngine(config, { target, version, tables: [] }) };
}
