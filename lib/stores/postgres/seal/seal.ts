import { conflict, messageOf } from "@/lib/model/common/errors";
import type { Definition } from "@/lib/model/pipelines/definition";
import type { Branch, Version } from "../../store";
import { findSchema, partitionsOf, type Relation, relationsIn } from "../catalog";
import type { PostgresConfig } from "../config";
import { execute, inTransaction, isTransient, lockName, type Session, select } from "../connection";
import { createOwnSchema } from "../grants";
import { ensureLedger } from "../ledger";
import { lockOrYield } from "../locks";
import { toActAsOwner } from "../membership";
import { qualified, quote, versionSchema } from "../names";
import { attachmentsOf, foreignKeysOf } from "./attachments";
import { dropUnlessNeeded } from "./branch";
import { enumLabelsOf, fingerprintOf, freezeVersion } from "./freeze";
import { narrowGrants, narrowingsOf } from "./narrowing";
import { firstVersionOf, type Narrowing, recordNote } from "./notes";
import { type Use, whyNotSealable } from "./sealable";
import { featuresOf, fitWherePossible } from "./table-features";
import {
  copyRelation,
  isLostInCopy,
  leansOnWriter,
  moveTable,
  openToReviewers,
  whyNotMovable,
} from "./take-over";

type UseOf = (table: string) => Use;

/** Waits for every write in flight, and keeps out any other. */
async function lockBranch(
  session: Session,
  branch: string,
  wanted: (table: string) => boolean,
): Promise<Relation[]> {
  const locked = new Set<number>();
  for (;;) {
    const relations = (await relationsIn(session, branch)).filter(({ name }) => wanted(name));
    const open = relations.filter(
      ({ oid, kind, canAlter }) => kind === "table" && canAlter && !locked.has(oid),
    );
    // Look again after each wait: the transaction that we waited for may have made more tables.
    if (open.length === 0) return relations;
    await lockOrYield(
      session,
      branch,
      open.map(({ name }) => name),
      "ACCESS EXCLUSIVE",
    );
    for (const { oid } of open) locked.add(oid);
  }
}

const cannotSeal = ({ name }: Relation, cause: string) =>
  conflict("cannot_seal", `Cannot seal \`${name}\`: ${cause}`);

async function copyOrExplain(session: Session, relation: Relation, schema: string): Promise<void> {
  const wayOut = relation.canAlter
    ? "Put it right on the branch, and submit again."
    : `It belongs to \`${relation.owner}\`. Run ${await toActAsOwner(session, relation)} and submit again.`;
  try {
    await copyRelation(session, relation, schema, { fromBranch: true });
  } catch (error) {
    if (isTransient(error)) throw error;
    throw cannotSeal(relation, `${messageOf(error)}. ${wayOut}`);
  }
}

async function canMove(session: Session, relation: Relation): Promise<boolean> {
  return (
    !(await whyNotMovable(session, relation)) &&
    (await attachmentsOf(session, relation)).every(({ effect }) => effect === "depends") &&
    !(await leansOnWriter(session, relation))
  );
}

/** With `start: copy` the next branch is made from this version, and would take wrong rows for lack of it. */
async function refuseLossyCopy(session: Session, relation: Relation): Promise<void> {
  const lost = (await featuresOf(session, relation, relation.schema)).find(isLostInCopy);
  if (!lost) return;
  throw cannotSeal(
    relation,
    `it has to be copied, which loses its ${lost.label}, and \`start: copy\` would carry on without that. ` +
      "Keep it on a real table in the target, and use `load: upsert` or `load: replace`.",
  );
}

async function moveTables(session: Session, tables: Relation[], schema: string, useOf: UseOf): Promise<void> {
  const isServed = ({ oid }: { oid: number }): boolean =>
    tables.some((table) => table.oid === oid && useOf(table.name) === "swap");
  for (const table of tables) {
    // Any other key has done its work by now, and would tie the version to a table that is not served.
    const spent = (await foreignKeysOf(session, table)).filter(
      ({ parent }) => !isServed(table) || !isServed(parent),
    );
    await execute(
      session,
      spent.map((key) => `ALTER TABLE ${key.table} DROP CONSTRAINT ${quote(key.name)}`),
    );
  }
  for (const table of tables) await execute(session, await moveTable(session, table, schema));
}

/** Readers of an adopted table count on its indexes, which CREATE TABLE AS does not make. */
async function inheritIndexes(session: Session, target: string, table: Relation): Promise<void> {
  const version = await firstVersionOf(session, target, table.name);
  const [first] = version ? await relationsIn(session, version, [table.name]) : [];
  if (!first || (await featuresOf(session, table, table.schema)).some(({ kind }) => kind === "index")) return;
  const features = await featuresOf(session, first, table.schema);
  await fitWherePossible(
    session,
    features.filter(({ kind, runsOwnCode }) => kind === "index" && !runsOwnCode),
  );
}

async function fillVersion(
  session: Session,
  config: PostgresConfig,
  branch: Branch,
  useOf: UseOf,
  isCarriedOn: (table: string) => boolean,
): Promise<void> {
  const schema = versionSchema(branch.id);
  const relations: Relation[] = [];
  const wanted = (name: string): boolean => !branch.attached || useOf(name) !== "none";
  for (const relation of await lockBranch(session, branch.name, wanted)) {
    // A partition goes with its parent, unless that parent lies elsewhere.
    if (!relation.isPartition || !(await hasParentIn(session, relation, branch.name)))
      relations.push(relation);
  }

  const narrowed = new Map<string, Narrowing[]>();
  const movable: Relation[] = [];
  const copied: Relation[] = [];
  for (const relation of relations) {
    const use = useOf(relation.name);
    const readers = await narrowingsOf(session, relation);
    const objection = await whyNotSealable(session, config, { branch, relation, use, narrowed: readers });
    if (objection) throw cannotSeal(relation, objection);
    narrowed.set(relation.name, readers);
    // A schema that we did not make keeps all that it holds.
    if (!branch.attached && (await canMove(session, relation))) movable.push(relation);
    else if (use !== "none") copied.push(relation);
  }

  for (const relation of copied) if (isCarriedOn(relation.name)) await refuseLossyCopy(session, relation);

  await createOwnSchema(session, schema);
  // Copies come first, while views can still read the tables.
  for (const relation of copied) await copyOrExplain(session, relation, schema);
  await moveTables(session, movable, schema, useOf);
  await execute(session, openToReviewers(config, schema));
  await freezeVersion(session, schema);
  for (const table of await relationsIn(session, schema, [...narrowed.keys()])) {
    const readers = narrowed.get(table.name) ?? [];
    if (useOf(table.name) === "swap") await inheritIndexes(session, branch.target, table);
    for (const { name } of [table, ...(await partitionsOf(session, table))])
      await execute(session, narrowGrants(qualified(schema, name), readers));
    const note = {
      fingerprint: await fingerprintOf(session, table),
      labels: await enumLabelsOf(session, table),
      narrowed: readers,
    };
    await session.query(recordNote(schema, table.name, note));
  }
}

async function hasParentIn(session: Session, partition: Relation, schema: string): Promise<boolean> {
  const parents = await select(
    session,
    `SELECT FROM pg_inherits JOIN pg_class parent ON parent.oid = inhparent
     WHERE inhrelid = $1 AND parent.relnamespace = to_regnamespace(quote_ident($2))`,
    [partition.oid, schema],
  );
  return parents.length > 0;
}

async function describeVersion(session: Session, schema: string): Promise<Version> {
  const tables = (await relationsIn(session, schema)).filter(({ isPartition }) => !isPartition);
  return { id: schema, tables: tables.map(({ name, columns }) => ({ name, columns })), ref: {} };
}

export function sealBranch(
  config: PostgresConfig,
  branch: Branch,
  needed: (table: string) => boolean,
  definition?: Definition,
): Promise<Version> {
  const schema = versionSchema(branch.id);
  const useOf: UseOf = (name) => {
    const load = definition?.tables.find((table) => table.name === name)?.load;
    if (load) return load === "swap" ? "swap" : "delta";
    if (definition?.otherTables === "publish") return "swap";
    return needed(name) ? "checks" : "none";
  };
  const isCarriedOn = (name: string): boolean =>
    !branch.attached &&
    (definition?.tables ?? []).some((table) => table.name === name && table.start === "copy");
  return inTransaction(config, async (session) => {
    await ensureLedger(session);
    await lockName(session, branch.id);
    if (await findSchema(session, schema)) return describeVersion(session, schema);
    if (!(await findSchema(session, branch.name))) {
      throw conflict(
        "cannot_seal",
        `Cannot seal branch \`${branch.name}\`: its schema is gone. Open a fresh attempt.`,
      );
    }
    await fillVersion(session, config, branch, useOf, isCarriedOn);
    if (!branch.attached) await dropUnlessNeeded(session, branch.name);
    return describeVersion(session, schema);
  });
}
