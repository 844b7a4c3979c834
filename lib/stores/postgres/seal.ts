import { conflict, messageOf } from "@/lib/platform/errors";
import type { Branch, Version } from "../store";
import { dropUnlessNeeded } from "./branch";
import { currentRole, findSchema, type Relation, relationsIn } from "./catalog";
import type { PostgresConfig } from "./config";
import { execute, inTransaction, isPassingFault, lockName, type Session, select } from "./connection";
import { qualified, quote, typed, versionSchema } from "./names";
import {
  copyRelation,
  dropForeignKeys,
  leansOnWriter,
  moveTable,
  openToReviewers,
  whyNotMovable,
} from "./take-over";

/** Waits for every write in flight, and keeps out any other. */
async function lockBranch(
  session: Session,
  branch: string,
  wanted: (table: string) => boolean = () => true,
): Promise<Relation[]> {
  const locked = new Set<number>();
  for (;;) {
    const relations = (await relationsIn(session, branch)).filter(({ name }) => wanted(name));
    const open = relations.filter(
      ({ oid, kind, canAlter }) => kind === "table" && canAlter && !locked.has(oid),
    );
    // Look again after each wait: the transaction that we waited for may have made more tables.
    if (open.length === 0) return relations;
    await session.query(`LOCK TABLE ${open.map(({ name }) => qualified(branch, name)).join(", ")}`);
    for (const { oid } of open) locked.add(oid);
  }
}

async function copyOrExplain(session: Session, relation: Relation, schema: string): Promise<void> {
  const us = await currentRole(session);
  try {
    await copyRelation(session, relation, schema, { fromBranch: true });
  } catch (error) {
    if (isPassingFault(error)) throw error;
    const wayOut = relation.canAlter
      ? "Put it right on the branch, and submit again."
      : `It belongs to \`${relation.owner}\`. Run GRANT ${typed(relation.owner)} TO ${typed(us)}; and submit again.`;
    throw conflict("cannot_seal", `Cannot seal \`${relation.name}\`: ${messageOf(error)}. ${wayOut}`);
  }
}

async function fillVersion(
  session: Session,
  branch: string,
  schema: string,
  needed: (table: string) => boolean,
): Promise<void> {
  const movable: Relation[] = [];
  for (const relation of await lockBranch(session, branch)) {
    // A partition goes with its parent, unless that parent lies elsewhere.
    if (relation.isPartition && (await hasParentIn(session, relation, branch))) continue;
    const mustCopy = (await whyNotMovable(session, relation)) || (await leansOnWriter(session, relation));
    if (!mustCopy) movable.push(relation);
    // Copies come first, while views can still read the tables.
    else if (needed(relation.name)) await copyOrExplain(session, relation, schema);
  }
  for (const relation of movable) await execute(session, await dropForeignKeys(session, relation));
  for (const relation of movable) await execute(session, await moveTable(session, relation, schema));
}

/** A schema that we did not make keeps all that it holds. */
async function copyVersion(
  session: Session,
  branch: string,
  schema: string,
  needed: (table: string) => boolean,
): Promise<void> {
  for (const relation of await lockBranch(session, branch, needed)) {
    if (!relation.isPartition || !(await hasParentIn(session, relation, branch)))
      await copyOrExplain(session, relation, schema);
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
  // Any transaction that saw this id as finished also sees every row of the version.
  const [sealing] = await select<{ xid: string }>(session, "SELECT pg_current_xact_id()::text AS xid");
  return {
    id: schema,
    tables: tables.map(({ name, columns }) => ({ name, columns })),
    ref: { xid: sealing?.xid },
  };
}

export function sealBranch(
  config: PostgresConfig,
  branch: Branch,
  needed: (table: string) => boolean,
): Promise<Version> {
  const schema = versionSchema(branch.id);
  return inTransaction(config, async (session) => {
    await lockName(session, branch.id);
    if (await findSchema(session, schema)) return describeVersion(session, schema);
    if (!(await findSchema(session, branch.name))) {
      throw conflict(
        "cannot_seal",
        `Cannot seal branch \`${branch.name}\`: its schema is gone. Open a fresh attempt.`,
      );
    }
    await session.query(`CREATE SCHEMA ${quote(schema)}`);
    await (branch.attached ? copyVersion : fillVersion)(session, branch.name, schema, needed);
    await execute(session, openToReviewers(config, schema));
    if (!branch.attached) await dropUnlessNeeded(session, branch.name);
    return describeVersion(session, schema);
  });
}
