import { partition } from "es-toolkit";
import { StatementFailed } from "./adapter";
import { ledgerOf } from "./places";
import type { Session } from "./session";

// Each live schema has a ledger. Its one `turn` row is the control row, and every other row is only ever added.

const FIELDS = ["event", "operation", "name", "shows", "previous", "content"] as const;

export type Entry = Record<(typeof FIELDS)[number], string> & { seq: string };

/**
 * `receipt`: the operation took effect. `barred`: it never may. `wrote`: it left a table showing a publish, after
 * another, with a content. `intact`: the table still had that content when its mark was the entry's `content`.
 * `declares`: it is about to change by DDL what was `previous` to its `content`.
 */
export type NewEntry = Partial<Entry> & {
  event: "receipt" | "barred" | "wrote" | "intact" | "declares";
  operation: string;
};

/** What a table shows once it has left the gate. */
export const EJECTED = "ejected";

export class Ledger {
  constructor(
    readonly schema: string,
    readonly turn: Entry,
    readonly entries: Entry[],
  ) {}

  find(event: NewEntry["event"], operation: string, name = ""): Entry | undefined {
    return this.entries.find(
      (one) => one.event === event && one.operation === operation && one.name === name,
    );
  }

  /** Our last change of a table. */
  last(name: string): Entry | undefined {
    return this.entries.findLast((one) => one.event === "wrote" && one.name === name);
  }
}

const valuesOf = (s: Session, entry: Partial<Entry>): string =>
  [
    `CAST(${BigInt(entry.seq ?? 0)} AS ${s.dialect.types.count}) AS seq`,
    ...FIELDS.map((field) => `CAST(${s.text(entry[field] ?? "")} AS ${s.dialect.types.text}) AS ${field}`),
  ].join(", ");

export const adding = (s: Session, schema: string, entries: NewEntry[]): string =>
  `INSERT INTO ${s.sql(ledgerOf(schema))} (seq, ${FIELDS}) ${entries.map((one) => `SELECT ${valuesOf(s, one)}`).join(" UNION ALL ")}`;

const entryOf = (row: (string | null)[]): Entry =>
  Object.fromEntries(["seq", ...FIELDS].map((field, at) => [field, row[at] ?? ""])) as Entry;

/** The turn, the last change of each table, and all that concerns these operations, as of one moment. */
export async function readLedger(s: Session, schema: string, operations: string[] = []): Promise<Ledger> {
  const table = ledgerOf(schema);
  const query = `
    SELECT seq, ${FIELDS} FROM (
      SELECT seq, ${FIELDS}, max(seq) OVER (PARTITION BY event, name) AS newest FROM ${s.sql(table)}) AS entries
    WHERE event = 'turn' OR (event = 'wrote' AND seq = newest) OR operation IN (${["-", ...operations].map(s.text)})
    ORDER BY seq`;
  const rows = await s.run(query).catch(async (error: unknown) => {
    if (!(error instanceof StatementFailed && error.reason === "missing")) throw error;
    await s.adapter.createSchema(table.schema, "private", s.call);
    await s.adapter.createTable(table, `SELECT ${valuesOf(s, { event: "turn" })}`, s.call);
    return s.run(query);
  });
  const entries = rows.map(entryOf);
  const [turn, ...others] = entries.filter(({ event }) => event === "turn");
  if (!turn || others.length > 0)
    throw new Error(`${s.sql(table)} must have exactly one row whose event is 'turn'`);
  return new Ledger(schema, turn, entries);
}

/** What an operation declared, and every other since, in their order. */
export async function readDeclarations(s: Session, schema: string, operation: string) {
  const table = s.sql(ledgerOf(schema));
  const first = `SELECT min(seq) FROM ${table} WHERE event = 'declares' AND operation = ${s.text(operation)}`;
  const rows = await s.run(
    `SELECT seq, ${FIELDS} FROM ${table} WHERE event IN ('declares', 'wrote') AND seq >= (${first}) ORDER BY seq`,
  );
  const [declared, written] = partition(rows.map(entryOf), ({ event }) => event === "declares");
  const applied = new Set(written.map((one) => one.operation));
  return declared.map((one) => ({ ...one, isApplied: applied.has(one.operation) }));
}

export const nextSeq = ({ turn }: Ledger): string => String(BigInt(turn.seq) + 1n);

/** Takes the turn unless someone has since the ledger was read. `proof` then holds. */
export function claiming(s: Session, ledger: Ledger, holder: string): { update: string; proof: string } {
  const table = s.sql(ledgerOf(ledger.schema));
  return {
    update: `UPDATE ${table} SET seq = ${nextSeq(ledger)}, operation = ${s.text(holder)} WHERE event = 'turn' AND seq = ${BigInt(ledger.turn.seq)}`,
    proof: `(SELECT count(*) FROM ${table} WHERE event = 'turn' AND operation = ${s.text(holder)}) = 1`,
  };
}

/** Holds at the end of an operation's transaction, unless a client has sent that twice. */
export const hasOneReceipt = (s: Session, schema: string, operation: string): string =>
  `(SELECT count(*) FROM ${s.sql(ledgerOf(schema))} WHERE event = 'receipt' AND operation = ${s.text(operation)}) = 1`;

/** An attempt that reads the ledger after this finds the bar. One that read it before has lost its turn, or committed. */
export async function fence(s: Session, schema: string, operation: string): Promise<void> {
  await s.run(adding(s, schema, [{ event: "barred", operation }]));
  await s.run(`UPDATE ${s.sql(ledgerOf(schema))} SET seq = seq + 1 WHERE event = 'turn'`);
}

export async function giveUpTurn(s: Session, schema: string, holder: string): Promise<void> {
  const table = s.sql(ledgerOf(schema));
  await s.run(`UPDATE ${table} SET operation = '' WHERE event = 'turn' AND operation = ${s.text(holder)}`);
}
