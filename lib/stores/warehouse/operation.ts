import { sortBy } from "es-toolkit";
import { schemasOf, tableOf } from "@/lib/model/pipelines/table-id";
import { mapFewAtOnce } from "../lake/concurrently";
import { refused, sentenceOf, unknownOutcome } from "../outcomes";
import type { Operation, Outcome, Refused } from "../store";
import { type Adapter, StatementFailed } from "./adapter";
import { adoptedRows } from "./adoption";
import { prepareDeclared, settleDeclared } from "./declared/steps";
import { claiming, fence, hasOneReceipt, readLedger } from "./ledger";
import { imageOf, imagesSchema, swapsSchema } from "./places";
import { recording } from "./record";
import { prepareColumns, settleColumns, workingName } from "./reshape";
import { isRewriting, type Session, sessionFor } from "./session";
import { type Live, readLive } from "./state";
import { finishSwaps, swapping } from "./swaps";
import { rollbackPlans } from "./undo";
import { type Plan, publishPlans, type Write } from "./writes";

const BARRED = refused("transient", "It never reached the warehouse, and is now barred.");

const failure = (error: unknown): Refused =>
  refused(
    error instanceof StatementFailed && error.reason !== "conflict" ? "lasting" : "transient",
    sentenceOf(error),
  );

const placesOf = (operation: Operation) => operation.tables.map(({ name }) => tableOf(operation, name));

function readFor(s: Session, operation: Operation): Promise<Live> {
  const undone = operation.kind === "rollback" ? [operation.undoes.id] : [];
  return readLive(s, operation, placesOf(operation), [operation.id, ...undone]);
}

async function plansOf(s: Session, operation: Operation, now: Live): Promise<Plan[] | Refused> {
  // The setting may have changed since the pipeline was defined.
  if (
    operation.kind === "publish" &&
    operation.tables.length > 1 &&
    operation.atomic !== false &&
    !isRewriting(s.adapter)
  )
    return refused(
      "lasting",
      "This store swaps tables one by one, so a pipeline of several must say `atomic: false`.",
    );
  if (operation.kind === "publish") return publishPlans(s, operation, now);
  return operation.kind === "rollback" ? rollbackPlans(s, operation, now) : [];
}

function rewriting(s: Session, { id }: Operation, { place, fit, replaced, rows }: Write): string[] {
  const into = rows.columns.map(({ name }) => s.quote(workingName(id, fit, name)));
  return [
    ...(replaced === "false" ? [] : [`DELETE FROM ${s.sql(place)} AS live WHERE ${replaced}`]),
    `INSERT INTO ${s.sql(place)} (${into}) SELECT * FROM ${rows.sql} AS added`,
  ];
}

async function carryOut(s: Session, operation: Operation, now: Live, plans: Plan[]): Promise<void> {
  const writes = plans.flatMap(({ write }) => write ?? []);
  const { adapter, call } = s;
  const { id, target, schemas, version } = operation;
  for (const schema of new Set(plans.length > 0 ? placesOf(operation).map((place) => place.schema) : []))
    if (now.isEmpty(schema)) await adapter.createSchema(schema, "live", call);
  if (writes.length > 0) await adapter.createSchema(imagesSchema(version.id), "private", call);
  await mapFewAtOnce(writes, async ({ place, madeLike, rows }) => {
    if (madeLike)
      await adapter.createTable(place, `SELECT * FROM ${rows.sql} AS added WHERE false`, call, madeLike);
    await adapter.clone(place, imageOf(version.id, place, id), "private", call);
  });
  await prepareDeclared(
    s,
    operation,
    now,
    plans.flatMap(({ redeclaration }) => redeclaration ?? []),
  );
  const isSwapping = plans.length > 0 && !isRewriting(adapter);
  if (isSwapping) await adapter.createSchema(swapsSchema(operation), "private", call);
  // The target's is last, so that whoever finds it held knows that all were.
  const claims = sortBy(schemasOf({ target, schemas }).map(now.ledger), [
    ({ schema }) => schema === target,
  ]).map((ledger) => claiming(s, ledger, isSwapping ? swapping(operation) : id));
  const rows =
    operation.kind === "adopt" ? await adoptedRows(s, operation) : plans.map(({ write }) => write?.rows);
  const records = isSwapping ? [] : await recording(s, operation, now, rows);

  if (!adapter.transaction || !isRewriting(adapter)) {
    for (const { update, proof } of claims) {
      await s.run(update);
      if (!(await s.hasAny(`(SELECT 1 AS one) AS probe WHERE ${proof}`)))
        throw new Error("Another operation took its turn");
    }
    for (const statement of records) await s.run(statement);
    return;
  }
  for (const { place, fit } of writes) await prepareColumns(s, id, place, fit);
  const guards = claims.flatMap(({ update, proof }) => [update, { assert: proof }]);
  const rewrites = writes.flatMap((write) => rewriting(s, operation, write));
  await adapter.transaction(
    [...guards, ...rewrites, ...records, { assert: hasOneReceipt(s, target, id) }],
    call,
  );
}

/** The receipt alone decides, also after a commit that seemed to pass. `reshaped` are the tables that may have working columns. */
async function settle(
  s: Session,
  operation: Operation,
  refusal: Refused,
  reshaped?: Write[],
): Promise<Outcome> {
  const { id, target } = operation;
  try {
    let ledger = await readLedger(s, target, [id]);
    if (!ledger.find("receipt", id) && ledger.turn.operation !== swapping(operation)) {
      await fence(s, target, id);
      ledger = await readLedger(s, target, [id]);
    }
    const applied: Outcome = { kind: "applied", receipt: { operation: id } };
    const isApplied = ledger.find("receipt", id) !== undefined;
    if (!isApplied && ledger.turn.operation === swapping(operation)) {
      const fault = await finishSwaps(s, operation, await readFor(s, operation));
      if (fault) await fence(s, target, id);
      await s.adapter.dropSchema(swapsSchema(operation), s.call);
      await settleDeclared(s, operation);
      return fault ? failure(fault) : applied;
    }
    if (!isRewriting(s.adapter)) await s.adapter.dropSchema(swapsSchema(operation), s.call);
    const tables = reshaped?.map(({ place }) => place) ?? (await readFor(s, operation)).tables;
    for (const table of tables) await settleColumns(s, id, table, isApplied ? "new" : "old");
    await settleDeclared(s, operation);
    return isApplied ? applied : refusal;
  } catch (error) {
    return unknownOutcome(error);
  }
}

export const resolveOperation = (adapter: Adapter, operation: Operation): Promise<Outcome> =>
  settle(sessionFor(adapter, operation), operation, BARRED);

export async function applyOperation(
  adapter: Adapter,
  operation: Operation,
  signal: AbortSignal,
): Promise<Outcome> {
  const s = sessionFor(adapter, operation, signal);
  let now: Live;
  let plans: Plan[] | Refused;
  try {
    now = await readFor(s, operation);
    if (now.ledger(operation.target).find("barred", operation.id)) return BARRED;
    plans = await plansOf(s, operation, now);
  } catch (error) {
    return failure(error);
  }
  if (!Array.isArray(plans)) return plans;
  const refusal = await carryOut(s, operation, now, plans).then(() => BARRED, failure);
  const reshaped = plans
    .flatMap(({ write }) => write ?? [])
    .filter(({ fit }) => fit.added.length + fit.dropped.length > 0);
  return settle(sessionFor(adapter, operation), operation, refusal, reshaped);
}
