import { messageOf } from "@/lib/platform/errors";
import type { Change, Rehearsal } from "../../store";
import { isPassingFault, lockName, type Session } from "../connection";
import { Refusal } from "../operation";
import { imageSql, liveTableOf, readLoads } from "./load";
import { copyReplacedRows, lockTables, writeDeltas } from "./write";

/**
 * Writes the deltas and takes them back, which no reader sees. Only the live tables' own constraints
 * and triggers can tell whether they will take these rows, and that belongs in the audit.
 */
export async function rehearseDeltas(session: Session, change: Change): Promise<Rehearsal> {
  const loads = (await readLoads(session, change)).filter(liveTableOf);
  const rehearsal: Rehearsal = { replaced: {}, fault: null };
  await lockName(session, change.version.id);
  await lockTables(session, loads);
  await session.query("SAVEPOINT rehearsal");
  try {
    for (const load of loads) await copyReplacedRows(session, load, "audited");
    rehearsal.replaced = Object.fromEntries(loads.map((load) => [load.name, imageSql(load, "audited")]));
    await session.query("SAVEPOINT rehearsal");
    await writeDeltas(session, loads, { keepImage: false });
  } catch (error) {
    if (!(error instanceof Refusal) && isPassingFault(error)) throw error;
    rehearsal.fault =
      error instanceof Refusal ? error.message : `The live table refuses these rows: ${messageOf(error)}.`;
  }
  await session.query("ROLLBACK TO rehearsal");
  return rehearsal;
}
