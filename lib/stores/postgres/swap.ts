import { listNames } from "@/lib/platform/text";
import type { Change, Operation, TableInspection } from "../store";
import { currentRole, dependentsOf, findSchema, notNullColumns, type Relation, relationsIn } from "./catalog";
import { type PostgresConfig, reviewersOf } from "./config";
import type { Session } from "./connection";
import { carryOver, defaultGrantees, grantSelect, revokeAll } from "./grants";
import { recordServed, type Slot, servedVersions, slotsIn } from "./ledger";
import { qualified, quote, typed } from "./names";
import { Refusal } from "./operation";
import { defineView, shapeView, type ViewShape } from "./stable-view";

const namesOf = (change: Change): string[] => change.tables.map(({ name }) => name);
const columnsOf = (table: Relation | null | undefined) => table?.columns ?? [];

/** A publish drops the columns that the live table has and the new one lacks. A rollback pads them. */
function shapeFor(slot: Slot, table: Relation | undefined, direction: "publish" | "rollback"): ViewShape {
  if (slot.kind !== "served") return shapeView([], columnsOf(table), () => false);
  const mayDrop = (name: string): boolean =>
    direction === "publish" && columnsOf(slot.table).some((column) => column.name === name);
  return shapeView(slot.view.columns, columnsOf(table), mayDrop);
}

async function whyNotRemade(session: Session, view: Relation, shape: ViewShape): Promise<string | undefined> {
  if (shape.breaks.length === 0) return undefined;
  const dependents = (await dependentsOf(session, view)).map(({ description }) => description);
  if (dependents.length === 0) return undefined;
  return (
    `Dropping or retyping ${listNames(shape.breaks)} means making \`${typed(view.schema, view.name)}\` again, ` +
    `and these depend on it: ${dependents.join(", ")}. Drop them first, and create them again afterwards.`
  );
}

function notOurs({ schema, name, kind }: Relation): string {
  return `\`${typed(schema, name)}\` is a ${kind} that Tidegate did not make, so it is left untouched.`;
}

export async function inspectSwaps(
  session: Session,
  change: Change,
  pipeline: string,
): Promise<TableInspection[]> {
  if (change.tables.length === 0) return [];
  const sealed = await relationsIn(session, change.version.id);
  const inspections: TableInspection[] = [];
  for (const [name, slot] of await slotsIn(session, change.target, namesOf(change))) {
    const table = sealed.find((candidate) => candidate.name === name);
    const obstacles: (string | undefined)[] = [];
    if (!table)
      obstacles.push(`The sealed table \`${typed(change.version.id, name)}\` is gone from the store.`);
    else if (table.columns.length === 0) obstacles.push(`\`${name}\` has no columns.`);
    else if (slot.kind === "served") {
      obstacles.push(await whyNotRemade(session, slot.view, shapeFor(slot, table, "publish")));
    }
    if (slot.kind === "foreign") {
      obstacles.push(`${notOurs(slot.relation)} To bring it under the gate, run: tidegate adopt ${pipeline}`);
    }
    const live = slot.kind === "served" ? slot.table : null;
    inspections.push({
      name,
      live: live && {
        columns: live.columns,
        sql: qualified(live.schema, name),
        notNull: await notNullColumns(session, live),
      },
      obstacles: obstacles.filter((obstacle) => obstacle !== undefined),
    });
  }
  return inspections;
}

export async function createTarget(
  session: Session,
  config: PostgresConfig,
  target: string,
): Promise<string[]> {
  if (await findSchema(session, target)) return [];
  const usage = reviewersOf(config).map((role) => `GRANT USAGE ON SCHEMA ${quote(target)} TO ${quote(role)}`);
  return [`CREATE SCHEMA ${quote(target)}`, ...usage];
}

/** What a first publish creates is readable by whoever could have read it had the writer made it. */
export async function firstGrants(
  session: Session,
  config: PostgresConfig,
  schema: string,
  name: string,
): Promise<string[]> {
  const role = config.writerRole;
  const byDefault = role ? await defaultGrantees(session, { role, schema, privilege: "SELECT" }) : [];
  return grantSelect(qualified(schema, name), [...reviewersOf(config).map(quote), ...byDefault]);
}

/** Statements that make a new view, in place of a relation that is gone, with exactly its grants. */
export async function replaceWithView(
  session: Session,
  old: Relation,
  shape: ViewShape,
  version: string | null,
): Promise<string[]> {
  const sql = qualified(old.schema, old.name);
  const ourDefaults = await defaultGrantees(session, {
    role: await currentRole(session),
    schema: old.schema,
  });
  return [
    defineView(old, shape, version),
    ...revokeAll(sql, ourDefaults),
    ...(await carryOver(session, old, { sql, kind: "VIEW", columns: shape.columns.map(({ name }) => name) })),
  ];
}

/** Statements that point each table's view at a version, or at nothing. */
export async function pointViews(
  session: Session,
  config: PostgresConfig,
  { target, kind }: Extract<Operation, { kind: "publish" | "rollback" }>,
  versions: Map<string, string | null>,
): Promise<string[]> {
  const names = [...versions.keys()];
  if (names.length === 0) return [];
  const tables: Relation[] = [];
  for (const version of new Set(versions.values())) {
    if (version) tables.push(...(await relationsIn(session, version, names)));
  }

  const statements = await createTarget(session, config, target);
  for (const [name, slot] of await slotsIn(session, target, names)) {
    const version = versions.get(name) ?? null;
    const table = tables.find((candidate) => candidate.schema === version && candidate.name === name);
    if (version && !table)
      throw new Refusal("lasting", `\`${typed(version, name)}\` is gone from the store.`);
    if (slot.kind === "foreign") throw new Refusal("moved", notOurs(slot.relation));

    const shape = shapeFor(slot, table, kind);
    if (slot.kind === "free") {
      const view = defineView({ schema: target, name, options: [] }, shape, version);
      if (table) statements.push(view, ...(await firstGrants(session, config, target, name)));
    } else if (shape.breaks.length === 0) {
      statements.push(defineView(slot.view, shape, version));
    } else {
      const obstacle = await whyNotRemade(session, slot.view, shape);
      if (obstacle) throw new Refusal("lasting", obstacle);
      statements.push(
        `DROP VIEW ${qualified(target, name)}`,
        ...(await replaceWithView(session, slot.view, shape, version)),
      );
    }
    statements.push(recordServed(target, name, version));
  }
  return statements;
}

/** The compare of compare-and-swap. Gives what each table shows now. */
export async function expectServed(
  session: Session,
  change: Change,
  expected: (name: string) => string | null,
) {
  const served = await servedVersions(session, change.target);
  const now = namesOf(change).map((name): [string, string | null] => [name, served.get(name) ?? null]);
  const moved = now.filter(([name, version]) => version !== expected(name)).map(([name]) => name);
  if (moved.length > 0)
    throw new Refusal("moved", `${listNames(moved)} changed in the store in the meantime.`);
  return now;
}
