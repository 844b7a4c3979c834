import { listNames } from "@/lib/platform/text";
import type { Operation, Version } from "../store";
import type { HandoverPlan, StoreProblem } from "../views";
import { currentRole, type Dependent, dependentsOf, findSchema, type Relation } from "./catalog";
import type { PostgresConfig } from "./config";
import { type Session, select } from "./connection";
import { repoint, repointProblems } from "./dependents";
import { grantSelect, grantsOn } from "./grants";
import { recordServed, slotsIn } from "./ledger";
import { qualified, quote, typed } from "./names";
import { Refusal, type Steps } from "./operation";
import { defineView, shapeView } from "./stable-view";
import { replaceWithView } from "./swap";
import {
  copyRelation,
  dropForeignKeys,
  foreignKeysOf,
  moveTable,
  openToReviewers,
  whyNotMovable,
} from "./take-over";

type Candidate = { relation: Relation; dependents: Dependent[]; problems: StoreProblem[] };

async function ownProblems(session: Session, relation: Relation): Promise<StoreProblem[]> {
  const us = typed(await currentRole(session));
  const { name, schema, kind, owner } = relation;
  if (!relation.canAlter)
    return [{ message: `\`${name}\` belongs to \`${owner}\`.`, fix: `GRANT ${typed(owner)} TO ${us};` }];
  if (!(await findSchema(session, schema))?.canCreate) {
    const fix = `GRANT USAGE, CREATE ON SCHEMA ${typed(schema)} TO ${us};`;
    return [{ message: `Tidegate cannot create views in \`${schema}\`.`, fix }];
  }
  const reason =
    kind === "view" || kind === "materialized view" ? undefined : await whyNotMovable(session, relation);
  return reason ? [{ message: `\`${name}\` cannot become a sealed table: ${reason}.` }] : [];
}

async function survey(session: Session, target: string, names: readonly string[]) {
  const slots = await slotsIn(session, target, names);
  const relations = [...slots.values()].flatMap((slot) => (slot.kind === "foreign" ? [slot.relation] : []));
  // What is adopted along with a relation stops depending on it: views are copied, foreign keys go.
  const leaving = new Set<string>();
  for (const relation of relations) {
    const [own] = await select<{ descriptions: string[] }>(
      session,
      `SELECT pg_describe_object('pg_class'::regclass, $1, 0) ||
              ARRAY(SELECT pg_describe_object('pg_constraint'::regclass, oid, 0) FROM pg_constraint
                    WHERE conrelid = $1 AND contype = 'f') AS descriptions`,
      [relation.oid],
    );
    for (const description of own?.descriptions ?? []) leaving.add(description);
  }

  const candidates: Candidate[] = [];
  for (const relation of relations) {
    // A view is replaced in place, so its dependents never notice.
    const all = relation.kind === "view" ? [] : await dependentsOf(session, relation);
    const dependents = all.filter(({ description }) => !leaving.has(description));
    const problems = [
      ...(await ownProblems(session, relation)),
      ...(await repointProblems(session, relation, dependents)),
    ];
    candidates.push({ relation, dependents, problems });
  }
  return { slots, candidates };
}

async function describeSteps(session: Session, { relation, dependents }: Candidate): Promise<string[]> {
  const grantees = [...new Set((await grantsOn(session, relation.oid)).map(({ grantee }) => grantee))];
  const keys = (await foreignKeysOf(session, relation)).map(({ name }) => name);
  return [
    relation.kind === "table"
      ? "Move the table, with its rows and indexes, into the first version"
      : `Copy the rows that this ${relation.kind} shows now into the first version, and discard its query`,
    ...(keys.length > 0 ? [`Drop its foreign keys: ${listNames(keys)}`] : []),
    `Serve it as the read-only view \`${typed(relation.schema, relation.name)}\``,
    ...(grantees.length > 0 ? [`Keep the grants to ${grantees.join(", ")}`] : []),
    ...dependents.flatMap(({ description, view }) => (view ? [`Point the ${description} at it`] : [])),
  ];
}

export async function planAdoption(
  session: Session,
  target: string,
  names: readonly string[],
  schema: string,
): Promise<{ plan: HandoverPlan; version: Version }> {
  const { slots, candidates } = await survey(session, target, names);
  const plan: HandoverPlan = { tables: [], skipped: [] };
  for (const candidate of candidates) {
    const { relation, problems } = candidate;
    plan.tables.push({ name: relation.name, steps: await describeSteps(session, candidate), problems });
  }
  for (const [name, { kind }] of slots) {
    if (kind === "served") plan.skipped.push({ name, reason: "It is already under the gate." });
    if (kind === "free")
      plan.skipped.push({ name, reason: "It does not exist yet. Its first publish creates it." });
  }
  const tables = candidates.map(({ relation: { name, columns } }) => ({ name, columns }));
  return { plan, version: { id: schema, tables, ref: {} } };
}

async function adoptable(session: Session, { target, tables }: Operation): Promise<Candidate[]> {
  const names = tables.map(({ name }) => name);
  const { candidates } = await survey(session, target, names);
  const [problem] = candidates.flatMap(({ problems }) => problems);
  if (problem) throw new Refusal("lasting", problem.message);
  if (candidates.length < names.length)
    throw new Refusal("lasting", "The tables changed after the plan was made.");
  return candidates;
}

export function adoptSteps(config: PostgresConfig, operation: Operation): Steps {
  const schema = operation.version.id;
  return {
    async prepare(session) {
      await session.query(`CREATE SCHEMA ${quote(schema)}`);
      for (const { relation } of await adoptable(session, operation)) {
        if (relation.kind !== "table") await copyRelation(session, relation, schema, { fromBranch: false });
      }
    },
    async finish(session) {
      const candidates = await adoptable(session, operation);
      const us = await currentRole(session);
      const vacate: string[] = [];
      const serve: string[] = [];
      const discard: string[] = [];
      for (const { relation } of candidates) {
        const sql = qualified(relation.schema, relation.name);
        const shape = shapeView([], relation.columns, () => false);
        if (relation.kind === "view") {
          serve.push(
            `ALTER VIEW ${sql} OWNER TO CURRENT_USER`,
            defineView(relation, shape, schema),
            ...grantSelect(sql, relation.owner === us ? [] : [quote(relation.owner)]),
          );
        } else if (relation.kind === "table") {
          vacate.unshift(...(await dropForeignKeys(session, relation)));
          vacate.push(...(await moveTable(session, relation, schema)));
          serve.push(...(await replaceWithView(session, relation, shape, schema)));
        } else {
          const aside = `${schema}_${relation.oid}`;
          vacate.push(`ALTER MATERIALIZED VIEW ${sql} RENAME TO ${quote(aside)}`);
          serve.push(...(await replaceWithView(session, relation, shape, schema)));
          discard.push(qualified(relation.schema, aside));
        }
        serve.push(recordServed(relation.schema, relation.name, schema));
      }
      const dependents = candidates.flatMap((candidate) => candidate.dependents);
      serve.push(...(await repoint(session, dependents)));
      const drop = discard.length > 0 ? [`DROP MATERIALIZED VIEW ${discard.join(", ")}`] : [];
      return { statements: [...vacate, ...serve, ...drop, ...openToReviewers(config, schema)], receipt: {} };
    },
  };
}
