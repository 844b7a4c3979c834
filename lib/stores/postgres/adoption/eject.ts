import type { HandoverPlan } from "@/lib/model/stores/store";
import { sha256 } from "@/lib/platform/ids";
import type { Operation, Outcome, Version } from "../../store";
import { dependentsOf, findSchema, partitionsOf, type Relation, relationsIn } from "../catalog";
import type { PostgresConfig } from "../config";
import { execute, inTransaction, lockName, type Session, select } from "../connection";
import { carryOver, createOwnSchema, grantAgain, grantsOn, revokeAll } from "../grants";
import { forgetServed, recordServed } from "../ledger";
import { literal, qualified, quote, typed, versionSchema } from "../names";
import { applyOperation, Refusal, type Steps } from "../operation";
import { attachmentsOf } from "../seal/attachments";
import { dropUnlessNeeded } from "../seal/branch";
import { freezeVersion, thawTable } from "../seal/freeze";
import { forgetAdoption } from "../seal/notes";
import { advanceCounters, countersOf } from "../seal/table-features";
import { moveTable } from "../seal/take-over";
import { repoint } from "../swap/dependents";
import { withOptions } from "../swap/stable-view";
import { type Ejection, planEjections } from "./ejections";
import { rebuildTables } from "./rebuild";

/** Where rebuilt tables wait. There is one for a target, so an eject that was cut short leaves no more. */
const waitingRoom = (target: string): string => versionSchema(sha256(target).slice(0, 12));

async function describeSteps(session: Session, ejection: Ejection): Promise<string[]> {
  const { view, way, owner, adopted, first, regained, obsolete } = ejection;
  const name = typed(view.schema, view.name);
  if (way === "view") return [`Give the view \`${name}\` its own query again, and hand it to \`${owner}\``];
  const labels = (features: typeof regained): string => features.map(({ label }) => label).join(", ");
  const dependents = await dependentsOf(session, view);
  // 0.1.0 adopted tables with such things on them, and left those on the first version.
  const stranded = (first ? await attachmentsOf(session, first) : []).filter(
    ({ effect }) => effect !== "depends",
  );
  return [
    `Replace the view \`${name}\` with a plain table of its live rows, keeping its grants`,
    ...(regained.length > 0 ? [`Give it back what it had when it was adopted: ${labels(regained)}`] : []),
    ...(obsolete.length > 0 ? [`Leave out what belonged to columns that are gone: ${labels(obsolete)}`] : []),
    ...(adopted?.query
      ? [`It was adopted as a ${adopted.kind}. To make that again, use this query: ${adopted.query}`]
      : []),
    ...stranded.map(({ what }) => `Leave the ${what} on the first version. Make it again for this table`),
    `Hand the table to \`${owner}\``,
    ...dependents.flatMap(({ description, view }) => (view ? [`Point the ${description} at it`] : [])),
  ];
}

export async function planEjection(
  session: Session,
  config: PostgresConfig,
  target: string,
  names: readonly string[],
  version: Version,
): Promise<HandoverPlan> {
  const ejections = await planEjections(session, config, { target, names, version }, waitingRoom(target));
  const plan: HandoverPlan = { tables: [], skipped: [] };
  for (const name of names) {
    const ejection = ejections.find((one) => one.name === name);
    if (ejection)
      plan.tables.push({
        name,
        steps: await describeSteps(session, ejection),
        problems: ejection.problems,
      });
    else plan.skipped.push({ name, reason: "It is not under the gate." });
  }
  return plan;
}

async function ejectionsOf(
  session: Session,
  config: PostgresConfig,
  operation: Operation,
): Promise<Ejection[]> {
  const { target, tables, version } = operation;
  const names = tables.map(({ name }) => name);
  const ejections = await planEjections(session, config, { target, names, version }, waitingRoom(target));
  const [problem] = ejections.flatMap(({ problems }) => problems);
  if (problem) throw new Refusal("lasting", problem.message);
  if (ejections.length < names.length)
    throw new Refusal("lasting", "The tables changed after the plan was made.");
  return ejections;
}

/** Makes the tables that cannot just be moved. That keeps no reader waiting, and a later try finds them made. */
async function rebuildAhead(session: Session, config: PostgresConfig, operation: Operation): Promise<void> {
  const { target, version } = operation;
  const schema = waitingRoom(target);
  const label = `Tables that are leaving ${target} (${version.id})`;
  await lockName(session, `target ${target}`);
  const made = "SELECT WHERE obj_description(to_regnamespace($1), 'pg_namespace') = $2";
  if ((await select(session, made, [schema, label])).length > 0) return;
  const rebuilt = (await ejectionsOf(session, config, operation)).filter(({ way }) => way === "rebuild");
  if (rebuilt.length === 0) return;

  await session.query(`DROP SCHEMA IF EXISTS ${schema} CASCADE`);
  await createOwnSchema(session, schema);
  await rebuildTables(session, rebuilt, schema, target);
  await freezeVersion(session, schema);
  await execute(session, [
    ...revokeAll(
      `SCHEMA ${schema}`,
      rebuilt.map(({ owner }) => quote(owner)),
    ),
    `GRANT ALL ON SCHEMA ${schema} TO CURRENT_USER`,
    `COMMENT ON SCHEMA ${schema} IS ${literal(label)}`,
    // An eject waits until every snapshot sees these rows of the ledger, and so now also the copies.
    ...rebuilt.map(({ name, live }) => recordServed(target, name, live?.schema ?? null)),
  ]);
}

/** Grants on a table's parts, which its view could not hold. */
async function grantParts(session: Session, { view, adopted }: Ejection, table: Relation): Promise<string[]> {
  const onView = await grantsOn(session, view.oid);
  if (adopted) {
    // A role may have lost its rights since, or be gone.
    return (await partitionsOf(session, table)).flatMap(({ name }) =>
      (adopted.partitionGrants[name] ?? [])
        .filter((grant) =>
          onView.some(
            (kept) =>
              kept.grantee === grant.grantee && kept.privilege === grant.privilege && kept.column === null,
          ),
        )
        .map((grant) => grantAgain(qualified(view.schema, name), grant)),
    );
  }
  // The table may have had another owner, who drew on its sequences by that right alone.
  const inserters = onView.filter(({ privilege }) => privilege === "INSERT");
  return (await countersOf(session, qualified(table.schema, table.name))).flatMap(({ name }) =>
    inserters.map(({ grantee }) => `GRANT USAGE ON SEQUENCE ${qualified(view.schema, name)} TO ${grantee}`),
  );
}

/** Statements that put `table` in the place of its view, which is renamed to `aside`. */
async function replaceView(
  session: Session,
  ejection: Ejection,
  table: Relation,
  aside: string,
): Promise<string[]> {
  const { view, owner } = ejection;
  const sql = qualified(view.schema, view.name);
  const family = [table, ...(await partitionsOf(session, table))];
  const padding = view.columns.filter((shown) => !table.columns.some(({ name }) => name === shown.name));
  return [
    `ALTER VIEW ${sql} RENAME TO ${quote(aside)}`,
    ...family.map(({ name }) => thawTable(qualified(table.schema, name))),
    ...(await moveTable(session, table, view.schema, owner)),
    ...padding.map((column) => `ALTER TABLE ${sql} ADD ${quote(column.name)} ${column.type}`),
    ...(await carryOver(session, view, {
      sql,
      kind: "TABLE",
      columns: view.columns.map(({ name }) => name),
    })),
    ...(await grantParts(session, ejection, table)),
    ...family.map(({ name }) => `GRANT ALL ON ${qualified(view.schema, name)} TO ${quote(owner)}`),
  ];
}

function restoreQuery({ view, owner, adopted }: Ejection): string[] {
  const sql = qualified(view.schema, view.name);
  return [
    `CREATE OR REPLACE VIEW ${sql}${withOptions(adopted?.options ?? [])} AS ${adopted?.query}`,
    `ALTER VIEW ${sql} OWNER TO ${quote(owner)}`,
  ];
}

function ejectSteps(config: PostgresConfig, operation: Operation): Steps {
  const { id, target } = operation;
  const room = waitingRoom(target);
  let ejections: Ejection[] = [];
  return {
    stage: () => inTransaction(config, (session) => rebuildAhead(session, config, operation)),
    async prepare(session) {
      ejections = await ejectionsOf(session, config, operation);
      for (const { way, live, first } of ejections)
        if (way === "move" && live) await advanceCounters(session, live, first ? [first] : []);
    },
    async finish(session) {
      const replace: string[] = [];
      const repoints: string[] = [];
      const discard: string[] = [];
      if ((await findSchema(session, target))?.canAlter) {
        for (const owner of new Set(ejections.map((ejection) => ejection.owner)))
          replace.push(`GRANT USAGE, CREATE ON SCHEMA ${quote(target)} TO ${quote(owner)}`);
      }
      for (const ejection of ejections) {
        const { name, view, way, live } = ejection;
        discard.push(forgetServed(target, name), forgetAdoption(target, name));
        if (way === "view") {
          repoints.push(...restoreQuery(ejection));
          continue;
        }
        const [table] = way === "move" ? [live] : await relationsIn(session, room, [name]);
        if (!table) throw new Refusal("lasting", `\`${name}\` changed after the plan was made.`);
        const aside = `tidegate_${id}_${view.oid}`;
        replace.push(...(await replaceView(session, ejection, table, aside)));
        repoints.push(...(await repoint(session, await dependentsOf(session, view))));
        discard.push(`DROP VIEW ${qualified(target, aside)}`);
      }
      return { statements: [...replace, ...repoints, ...discard], receipt: {} };
    },
  };
}

export async function ejectTables(config: PostgresConfig, operation: Operation): Promise<Outcome> {
  const outcome = await applyOperation(config, operation, ejectSteps(config, operation));
  // If this fails too, the schema is listed among the branches that no publish owns.
  if (outcome.kind !== "unknown")
    await inTransaction(config, (session) => dropUnlessNeeded(session, waitingRoom(operation.target))).catch(
      () => undefined,
    );
  return outcome;
}
