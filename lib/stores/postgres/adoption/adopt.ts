import { listNames, namesOf } from "@/lib/model/common/text";
import { type Scope, tableId } from "@/lib/model/pipelines/table-id";
import type { AdoptionPlan, StoreProblem } from "@/lib/model/stores/store";
import type { DeclaredTable } from "../../capabilities";
import type { Operation, Version } from "../../store";
import {
  currentRole,
  type Dependent,
  dependentsOf,
  partitionsOf,
  type Relation,
  viewDefinition,
} from "../catalog";
import { reviewersOf } from "../config";
import type { Session } from "../connection";
import { isWritersToRead } from "../declared/declared";
import { declaredRights } from "../declared/grants";
import { type Grant, grantSelect, grantsOn } from "../grants";
import { recordServed } from "../ledger";
import { MOVED, refuseTooManyLocks } from "../lock-room";
import { qualified, quote, typed, viewsSchema } from "../names";
import type { Steps } from "../operation";
import { createVersionSchema, partsOf, sealedSchema, slotsOf, versionRef } from "../parts";
import { recordFingerprint } from "../seal/fingerprint";
import { freezeTable } from "../seal/freeze";
import { forgetAdoption, recordNote } from "../seal/notes";
import { copyRelation, moveTable } from "../seal/take-over";
import { repoint, repointProblems } from "../swap/dependents";
import { defineView, shapeView } from "../swap/stable-view";
import { replaceWithView } from "../swap/swap";
import { unreadableSources } from "../views/adopt-views";
import { definitionsOf } from "../views/definitions";
import { createQuery, ensureViewsSchema, type ViewNote } from "../views/live";
import { createReadable } from "../views/readable";
import { adoptionProblems, expectPlan } from "./adoptable";

/** `view` is for one that stays a view. */
type Candidate = {
  relation: Relation;
  dependents: Dependent[];
  problems: StoreProblem[];
  declared?: DeclaredTable;
  view?: ViewNote;
};

async function survey(session: Session, scope: Scope, tables: readonly DeclaredTable[]) {
  const slots = await slotsOf(session, scope, namesOf(tables));
  const relations = [...slots.values()].flatMap((slot) => (slot.kind === "foreign" ? [slot.relation] : []));
  const together = new Set(relations.map(({ oid }) => oid));
  const declaredFor = (relation: Relation) => tables.find(({ name }) => name === tableId(scope, relation));
  const opened = new Set(relations.flatMap((one) => (isWritersToRead(declaredFor(one)) ? one.oid : [])));
  const definitions = await definitionsOf(
    session,
    relations.filter((relation) => relation.kind === "view" && declaredFor(relation)?.kind),
  );
  const candidates: Candidate[] = [];
  for (const relation of relations) {
    // A view is replaced in place, so its dependents never notice.
    const all = relation.kind === "view" ? [] : await dependentsOf(session, relation);
    const dependents = all.filter(({ view }) => view && !together.has(view.oid));
    const definition = definitions.get(relation.oid);
    const problems = [
      ...(definition ? unreadableSources(session, relation, definition, opened) : []),
      ...(await adoptionProblems(session, relation, together)),
      ...(await repointProblems(session, relation, dependents)),
    ];
    const view = definition && {
      query: definition.query,
      options: relation.options,
      reads: definition.reads.map(({ schema, name }) => ({ schema, name })),
    };
    candidates.push({ relation, dependents, problems, view, declared: declaredFor(relation) });
  }
  return { slots, candidates };
}

function firstStep({ relation, view }: Candidate): string {
  if (view)
    return "Keep it a view, which reads with the writer's rights, and whose SQL changes only by a publish";
  if (relation.kind === "table")
    return "Move the table, with its rows, keys and indexes, into the first version";
  return (
    `Store the rows that this ${relation.kind} shows now as the first version, and set its query aside. ` +
    "From then on only a publish changes them"
  );
}

async function describeSteps(session: Session, candidate: Candidate): Promise<string[]> {
  const { relation, dependents, declared } = candidate;
  const { writerRole } = session.config;
  const grantees = [...new Set((await grantsOn(session, relation.oid)).map(({ grantee }) => grantee))];
  const partitions = (await partitionsOf(session, relation)).map(({ name }) => name);
  return [
    firstStep(candidate),
    ...(partitions.length > 0
      ? [`Take its partitions along, to be read through it: ${listNames(partitions)}`]
      : []),
    `Serve it as the read-only view \`${typed(relation.schema, relation.name)}\``,
    ...(grantees.length > 0 ? [`Keep the grants to ${grantees.join(", ")}`] : []),
    ...(writerRole && isWritersToRead(declared) && !grantees.includes(typed(writerRole))
      ? [`Let \`${writerRole}\` read it`]
      : []),
    ...dependents.flatMap(({ description, view }) => (view ? [`Point the ${description} at it`] : [])),
  ];
}

export async function planAdoption(
  session: Session,
  scope: Scope,
  declared: readonly DeclaredTable[],
  id: string,
): Promise<{ plan: AdoptionPlan; version: Version }> {
  const { slots, candidates } = await survey(session, scope, declared);
  await refuseTooManyLocks(
    session,
    candidates.map(() => MOVED),
  );
  const plan: AdoptionPlan = { tables: [], skipped: [] };
  for (const candidate of candidates) {
    const steps = await describeSteps(session, candidate);
    plan.tables.push({ name: tableId(scope, candidate.relation), steps, problems: candidate.problems });
  }
  for (const [name, { kind }] of slots) {
    if (kind === "served") plan.skipped.push({ name, reason: "It is already under the gate." });
    if (kind === "free")
      plan.skipped.push({ name, reason: "It does not exist yet. Its first publish creates it." });
  }
  const tables = candidates.map(({ relation }) => ({
    name: tableId(scope, relation),
    columns: relation.columns,
  }));
  return { plan, version: { id, tables, ref: versionRef(scope) } };
}

async function adoptable(session: Session, operation: Operation): Promise<Candidate[]> {
  return expectPlan(operation, (await survey(session, operation, operation.tables)).candidates);
}

/** What eject will need, and the first version will not tell. */
async function noteAdoption(
  session: Session,
  { relation, view, declared }: Candidate,
  version: string,
): Promise<string[]> {
  const { schema, name, kind, owner, options } = relation;
  const partitionGrants: Record<string, Grant[]> = {};
  for (const partition of await partitionsOf(session, relation))
    partitionGrants[partition.name] = await grantsOn(session, partition.oid);
  const query = (await viewDefinition(session, relation)).trim().replace(/;$/, "") || null;
  const adopted = { schema, kind, owner, options, query, partitionGrants };
  const rights = declaredRights(declared?.grants ?? {});
  const note = { adopted, view, rights, wasMaterialized: kind === "materialized view" };
  return [forgetAdoption(schema, name), recordNote(version, name, note)];
}

/** The writer and the reviewer may read the first version only if they could read the table, or the writer must. */
async function keepReviewers(
  session: Session,
  { relation: { oid, schema, name }, declared }: Candidate,
  version: string,
): Promise<string[]> {
  const writer = isWritersToRead(declared) ? session.config.writerRole : undefined;
  const readers = await session.values(
    `SELECT role FROM unnest($1::name[]) role
     WHERE role = $4 OR has_table_privilege(role, $2::oid, 'SELECT') AND has_schema_privilege(role, $3, 'USAGE')`,
    [reviewersOf(session.config), oid, schema, writer ?? null],
  );
  return readers.flatMap((role) => [
    `GRANT USAGE ON SCHEMA ${quote(version)} TO ${quote(role)}`,
    ...grantSelect(qualified(version, name), [quote(role)]),
    ...grantSelect(qualified(schema, name), role === writer ? [quote(role)] : []),
  ]);
}

export function adoptSteps(operation: Operation): Steps {
  const versionOf = ({ schema }: Relation): string => sealedSchema(operation, operation.version.id, schema);
  return {
    async prepare(session) {
      for (const { version, target } of partsOf(operation))
        await createVersionSchema(session, version.id, target);
      for (const { relation, view } of await adoptable(session, operation)) {
        const version = versionOf(relation);
        if (view) {
          const { name, columns } = relation;
          await ensureViewsSchema(session, version);
          await session.execute(
            createReadable(session.config, {
              view: { schema: version, name },
              version,
              columns,
              query: view.query,
            }),
          );
        } else if (relation.kind !== "table") await copyRelation(session, relation, version);
      }
    },
    async finish(session) {
      const candidates = await adoptable(session, operation);
      const us = await currentRole(session);
      const vacate: string[] = [];
      const serve: string[] = [];
      const discard: string[] = [];
      // A query is bound to what has its tables' names, so the views come last.
      for (const candidate of [...candidates].sort((a, b) => Number(!!a.view) - Number(!!b.view))) {
        const { relation, view } = candidate;
        const schema = versionOf(relation);
        const sql = qualified(relation.schema, relation.name);
        const shape = shapeView([], relation.columns, "drop");
        if (relation.kind === "view") {
          serve.push(
            `ALTER VIEW ${sql} OWNER TO CURRENT_USER`,
            ...(view ? [createQuery(session.config, relation, schema, view)] : []),
            defineView(relation, shape, schema, view ? viewsSchema(schema) : schema),
            ...grantSelect(sql, relation.owner === us ? [] : [quote(relation.owner)]),
          );
        } else if (relation.kind === "table") {
          vacate.push(...(await moveTable(session, relation, schema)));
          serve.push(...(await replaceWithView(session, relation, shape, schema)));
        } else {
          const aside = `${schema}_${relation.oid}`;
          vacate.push(`ALTER MATERIALIZED VIEW ${sql} RENAME TO ${quote(aside)}`);
          serve.push(...(await replaceWithView(session, relation, shape, schema)));
          discard.push(qualified(relation.schema, aside));
        }
        for (const { name } of view ? [] : [relation, ...(await partitionsOf(session, relation))])
          serve.push(...freezeTable(qualified(schema, name)));
        serve.push(
          recordServed(relation.schema, relation.name, schema),
          ...(await noteAdoption(session, candidate, schema)),
          recordFingerprint({ schema, name: relation.name }),
          ...(await keepReviewers(session, candidate, schema)),
        );
      }
      const dependents = candidates.flatMap((candidate) => candidate.dependents);
      serve.push(...(await repoint(session, dependents)));
      const drop = discard.length > 0 ? [`DROP MATERIALIZED VIEW ${discard.join(", ")}`] : [];
      return { statements: [...vacate, ...serve, ...drop], receipt: {} };
    },
  };
}
