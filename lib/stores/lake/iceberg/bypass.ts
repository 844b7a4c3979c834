import type { Bypass, WatchedTable } from "../../store";
import { mapFewAtOnce } from "../concurrently";
import type { Catalog } from "./catalog";
import { destinationOf } from "./operation";
import { ancestry, MAIN, mainHoldsRowsOf, snapshotAt, type Table } from "./table";
import { describeSnapshot, type Pin, pinOf } from "./version";

function bypassOf(table: Table | null, { name, uuid }: Pin, expected: string | null): Bypass | undefined {
  if (!table) return { table: name, mark: "dropped", description: `\`${name}\` was dropped or renamed.` };
  if (table.uuid === uuid && mainHoldsRowsOf(table, expected)) return undefined;

  // Marked by the last change of rows, so that a compaction does not bring back a bypass that was accepted.
  const line = ancestry(table, snapshotAt(table, MAIN));
  const changed = line.find((id) => !id || table.snapshots.get(id)?.summary.operation !== "replace") ?? null;
  const found = { table: name, mark: `${table.uuid}:${changed}` };
  if (table.uuid !== uuid) return { ...found, description: `\`${name}\` was dropped and made anew.` };

  const snapshot = changed === null ? undefined : table.snapshots.get(changed);
  const { operation, "engine-name": engine } = snapshot?.summary ?? {};
  const details = [operation, engine && `by ${engine}`, snapshot && `written at ${snapshot.at.toISOString()}`]
    .filter(Boolean)
    .join(", ");
  const description = `Main of \`${name}\` has ${describeSnapshot(changed)}${details && ` (${details})`}, where Tidegate left ${describeSnapshot(expected)}.`;
  return { ...found, description };
}

export async function findBypasses(catalog: Catalog, namespace: string, watched: WatchedTable[]) {
  const found = await mapFewAtOnce(watched, async ({ name, last }) => {
    const pin = pinOf(last.version, name);
    return pin && bypassOf(await catalog.loadTable(namespace, name), pin, destinationOf(last, pin));
  });
  return found.filter((bypass) => bypass !== undefined);
}
