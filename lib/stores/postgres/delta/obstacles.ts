import { listNames } from "@/lib/platform/text";
import { currentRole, type Relation } from "../catalog";
import { isPassingFault, type Session, select } from "../connection";
import { qualified, quote, typed } from "../names";
import { addedColumns, exists, type Load, listOf, liveTableOf, newRows, scopeOf } from "./load";

async function accessObstacles(session: Session, load: Load, live: Relation): Promise<string[]> {
  const [facts] = await select<{ canWrite: boolean; hidesRows: boolean; cascades: string[] }>(
    session,
    `SELECT (SELECT bool_and(has_table_privilege($1::oid, privilege))
             FROM unnest('{SELECT, INSERT, UPDATE, DELETE}'::text[]) privilege) AS "canWrite",
            row_security_active($1::oid) AS "hidesRows",
            ARRAY(SELECT conrelid::regclass::text FROM pg_constraint
                  WHERE confrelid = $1 AND contype = 'f' AND confdeltype IN ('c', 'n', 'd')) AS cascades`,
    [live.oid],
  );
  const us = typed(await currentRole(session));
  const name = typed(live.schema, live.name);
  const deletesRows = load.load === "partition" || load.load === "replace";
  const added = addedColumns(load).map((column) => column.name);
  return [
    !facts?.canWrite &&
      `Tidegate cannot write to \`${name}\`. Run: GRANT SELECT, INSERT, UPDATE, DELETE ON ${name} TO ${us};`,
    facts?.hidesRows && `Row-level security hides rows of \`${name}\` from Tidegate.`,
    added.length > 0 &&
      !live.canAlter &&
      `Only the owner of \`${name}\` can add ${listNames(added)}. Run: GRANT ${typed(live.owner)} TO ${us};`,
    deletesRows &&
      facts?.cascades.length &&
      `Replacing rows of \`${name}\` would cascade to ${listNames(facts.cascades)}, which no rollback could restore. Use \`load: upsert\`.`,
  ].filter((obstacle) => typeof obstacle === "string");
}

/** A column of another type is taken only if every value comes through unchanged: what was audited is what goes live. */
async function lossyColumns(session: Session, load: Load): Promise<string[]> {
  const lossy: string[] = [];
  for (const { name, type } of load.sealed?.columns ?? []) {
    const live = load.liveColumns.find((column) => column.name === name);
    if (!live || live.type === type) continue;
    const there = `((${quote(name)}::${live.type})::${type})`;
    await session.query("SAVEPOINT casting");
    const changes = await exists(
      session,
      `SELECT FROM ${qualified(load.version, load.name)} WHERE ${there} IS DISTINCT FROM ${quote(name)}`,
    ).catch((error: unknown) => (isPassingFault(error) ? Promise.reject(error) : true));
    await session.query("ROLLBACK TO casting; RELEASE casting");
    if (changes)
      lossy.push(
        `Some values of \`${name}\` (${type}) would not survive in the live column's type, ${live.type}.`,
      );
  }
  return lossy;
}

/** Why the live table cannot take this delta, as far as the catalog and the delta's types tell. */
export async function tableObstacles(session: Session, load: Load, pipeline = "PIPELINE"): Promise<string[]> {
  const { slot, sealed, target, name } = load;
  if (!sealed) return [`The sealed table \`${typed(load.version, name)}\` is gone from the store.`];
  const lacking = scopeOf(load).filter((column) => !sealed.columns.some((own) => own.name === column));
  if (lacking.length > 0)
    return [`\`${name}\` lacks ${listNames(lacking)}, which \`load: ${load.load}\` goes by.`];
  if (slot.kind === "free") return [];

  const live = liveTableOf(load);
  if (!live) {
    const wayOut = slot.kind === "served" ? ` To turn it into one, run: tidegate eject ${pipeline}` : "";
    return [`\`load: ${load.load}\` needs a real table, and \`${typed(target, name)}\` is not one.${wayOut}`];
  }
  const unknown = scopeOf(load).filter((column) => !load.liveColumns.some((own) => own.name === column));
  if (unknown.length > 0)
    return [`The live table lacks ${listNames(unknown)}, which \`load: ${load.load}\` goes by.`];
  return [...(await accessObstacles(session, load, live)), ...(await lossyColumns(session, load))];
}

export const repeatedIn = (rows: string, key: readonly string[]): string =>
  `SELECT FROM ${rows} AS keyed GROUP BY ${listOf(key)} HAVING count(*) > 1`;

/** A null matches no live row, so each retry would add it again; a repeated key has no one row to keep. */
export async function keyObstacles(session: Session, load: Load): Promise<string[]> {
  const scope = scopeOf(load);
  if (scope.length === 0) return [];
  const rows = newRows(load);
  const hasNull = await exists(session, `SELECT FROM ${rows} AS new WHERE num_nulls(${listOf(scope)}) > 0`);
  const hasRepeat = load.load === "upsert" && (await exists(session, repeatedIn(rows, scope)));
  const fault = [hasNull && "null", hasRepeat && "repeated"].filter(Boolean).join(" or ");
  return fault ? [`\`load: ${load.load}\` cannot place rows whose ${listNames(scope)} is ${fault}.`] : [];
}
