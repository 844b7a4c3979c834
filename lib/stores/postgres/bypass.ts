import type { Bypass, WatchedTable } from "../store";
import type { Session } from "./connection";
import { isDelta } from "./delta/load";
import { type Slot, slotsIn } from "./ledger";

function whatBecameOf({ name, last }: WatchedTable, slot: Slot): Omit<Bypass, "table"> | undefined {
  if (slot.kind === "free") return { mark: "dropped", description: "It was dropped or renamed." };
  if (slot.kind === "served") return undefined;
  const { kind, oid, owner } = slot.relation;
  const isRealTable = last.tables.some((table) => table.name === name && isDelta(table));
  if (isRealTable && kind === "table") return undefined;
  return { mark: `${kind} ${oid}`, description: `It was replaced by a ${kind} of role \`${owner}\`.` };
}

export async function findBypasses(
  session: Session,
  target: string,
  tables: WatchedTable[],
): Promise<Bypass[]> {
  const slots = await slotsIn(
    session,
    target,
    tables.map(({ name }) => name),
  );
  return tables.flatMap((table) => {
    const change = whatBecameOf(table, slots.get(table.name) ?? { kind: "free" });
    return change ? [{ table: table.name, ...change }] : [];
  });
}
