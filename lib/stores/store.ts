import type { z } from "zod";
import type { TableRead } from "@/lib/model/audits/results";
import type { Definition, TableDefinition } from "@/lib/model/pipelines/definition";
import type { RegexFlavor } from "@/lib/model/pipelines/ecma-pattern";
import type { Scope } from "@/lib/model/pipelines/table-id";
import type { Column, Guarantees, HandoverPlan, HookFile, StoreProblem } from "@/lib/model/stores/store";
import type { ValueType } from "./value-types";

// A table goes by its id in all of these types, unless a comment says otherwise. `tableOf` gives its schema and name.

/** JSON that a store gives us to keep and hand back. Nothing else looks inside it. */
export type Opaque = Record<string, unknown>;

export type Branch = Scope & {
  /** Its publish's. */
  id: string;
  /** That of the target. */
  name: string;
  /** For each live schema, the target too, the branch to write to. Without it, there is only `name`. */
  branches?: Record<string, string>;
  /** What `open` or `attach` returned, or null if it never did. */
  ref: Opaque | null;
  /** Someone else made it, so neither `seal` nor `release` may remove it or what it holds. */
  attached: boolean;
};

export type Attachment = {
  ref: Opaque;
  /**
   * What the target held when the branch was cut, in the terms of `head`. Null if the store cannot
   * tell: the base is then the target as it is now, and the publish needs a person.
   */
  base: Opaque | null;
};

/** `publishId` is for one that we made under another name than its publish's `branch`. */
export type StoreBranch = { name: string; publishId?: string };

export type SealedTable = { name: string; columns: Column[] };
export type Version = {
  id: string;
  tables: SealedTable[];
  ref: Opaque;
  /** The pipeline only named it. Tidegate has not seen its tables, and cannot check them. */
  isDeclared?: boolean;
};

/** A row of a delta that goes to quarantine, by its `Delta.rowId`, and the checks that it failed. */
export type Withheld = { row: string; checks: string[] };

export type ChangedTable = Omit<TableDefinition, "checks" | "schema"> & {
  /** How many rows the audit counted in the version. */
  auditedRows?: number;
  withheld?: Withheld[];
};

/** A version, and what publishing it would change. */
export type Change = Scope & {
  version: Version;
  tables: ChangedTable[];
  /** For checks that run afterwards: its deltas are in their tables already. */
  isPublished?: boolean;
  /** Its deltas are to be read as the branch holds them, and not as an earlier `rehearse` stored them. */
  isUntried?: boolean;
};

export type Operation = Change & { id: string } & (
    | { kind: "publish"; base: Opaque }
    | { kind: "rollback"; undoes: { id: string; receipt: Opaque | null } }
    | { kind: "adopt" | "eject" }
  );

export type Outcome =
  | { kind: "applied"; receipt: Opaque }
  /** Not applied, and never will be. `moved`: the target has changed. `passing`: worth another try. */
  | { kind: "refused"; fault: "moved" | "passing" | "lasting"; reason: string }
  | { kind: "unknown"; cause: string };

/**
 * A table of one schema by its bare name, and the last operation of ours that changed it, whose target may be
 * another schema. `receipt` is empty if a person resolved it.
 */
export type WatchedTable = { name: string; last: Operation; receipt: Opaque };

/** A change to a table that no operation of ours made. */
export type Bypass = {
  /** The name of its `WatchedTable`. */
  table: string;
  /** Stays the same until the table is changed again, such as the id of its newest commit. */
  mark: string;
  /** A sentence, with who and when if the store knows. */
  description: string;
};

/** How slow work says what it is waiting for, and learns that it should stop. */
export type Watch = { signal: AbortSignal; progress(message: string): Promise<void> };

export type TableInspection = {
  name: string;
  /**
   * What consumers read now. Null before the first publish. The SQL names that very version for the
   * engine, and must go on naming it after the target has moved: the diff reads it later.
   */
  live: {
    columns: Column[];
    sql: string;
    /** The columns that it declares NOT NULL. */
    notNull?: string[];
  } | null;
  /** Why the store could not apply this table, whatever the checks say. */
  obstacles: string[];
  /** For a table whose version holds only its new rows. `live.sql` then names the table as it is at each query. */
  delta?: Delta;
};

export type Delta = {
  /** SQL for its rows. After `rehearse`, they are as the live table would store them, less those that are withheld. */
  rows: string;
  /** The columns of `rows`. After `rehearse`, those of the live table too, in its types. */
  columns: Column[];
  /** Whether `rows` are as `rehearse`, or the publish, stored them. */
  isStored: boolean;
  /** SQL for the table as it would be after the publish. With `near`, it may leave out the live rows that have none of those values. */
  after(near?: { columns: string[]; values: string }): string;
  /** SQL that tells a row of the version by its content. */
  rowId(alias: string): string;
};

/** `replaced` has, for each delta, SQL for a lasting copy of the live rows that it would replace. */
export type Rehearsal = { replaced: Record<string, string>; fault: string | null };

/** How values of a type compare. Any two types of one kind can be compared with each other. */
export type TypeKind = "number" | "time" | "boolean" | "text" | "other";

/** The parts of SQL in which engines differ. */
export type Dialect = {
  identifier(name: string): string;
  /** A constant, to compare with a column of the given type. */
  literal(value: string | number | boolean, columnType: string): string;
  /** The age in seconds of a date or a time. */
  secondsSince(expression: string): string;
  /** Whether a query failed because a table or a version that it names does not exist. */
  isMissingTable(error: unknown): boolean;
  kindOf(columnType: string): TypeKind;
  valueType(columnType: string): ValueType;
  /** For a type that users defined: a query for the name of the built-in type whose values it holds. */
  baseTypeQuery?(columnType: string): string;
  /** Whether a date or a time is more than some seconds ahead of the clock. One with no zone is taken as UTC. */
  isAhead(expression: string, columnType: string, seconds: number): string;
  /** A value of any type as text, which equals another only if it is the same byte for byte. */
  asText(expression: string, columnType: string): string;
  /** Whether a value, as text, holds a match of a regular expression. NULL for NULL. */
  matches(expression: string, regex: string): string;
  regexFlavor: RegexFlavor;
  /** A call for the largest value, where the engine's own `max` would pass over NaN. */
  max?(expression: string, columnType: string): string;
  /** A call for the mean, where the engine's own `avg` would round it to the column's scale. */
  mean?(expression: string, columnType: string): string;
  /** The list for an `IN`, where the engine has a faster form than the constants as they are. */
  list?(literals: string[], columnType: string): string[];
  /** A condition for the FILTER of an aggregate, where the engine cannot be trusted with it as it is. */
  filter?(condition: string): string;
  /**
   * For an engine that counts distinct values by sorting them: a value that sorts quickly, and is the same wherever
   * these columns are. Nothing, if one of their types has none.
   */
  fingerprint?(columns: { sql: string; type: string }[]): string | undefined;
};

export type QueryResult = { columns: string[]; rows: (string | null)[][]; reads: TableRead[] };

/** Runs SQL on exactly one version. A bare table name means the version's table, else the target's. */
export type Engine = {
  dialect: Dialect;
  table(name: string): string;
  /** One read-only statement. With `sorts`, most of its work is one large sort. */
  query(
    sql: string,
    limits: { timeoutMs: number; signal: AbortSignal; sorts?: boolean },
  ): Promise<QueryResult>;
};

/** A change to a branch that a store is about to make, and has asked us about. */
export type HookCall = {
  /** The store's word for it, such as `merge`. */
  action: string;
  by: string;
  target: string;
  source?: { branch: string; version: string };
  /** The operation that it claims to be. */
  operationId?: string;
  /** Why it is not exactly that operation, on a target that has not moved. */
  objection(operation: Operation): Promise<string | undefined>;
};

export type Hook = {
  /** The bearer token with which the store calls. */
  secret: string | undefined;
  /** What makes the store call `url` before it changes these targets. */
  file(url: string, targets: string[]): HookFile;
  /** Null for a change to a branch that only the store's own `apply` uses. */
  read(body: unknown): HookCall | null;
};

/** What is known of a store without connecting to it. */
export type StoreInfo = {
  guarantees: Guarantees;
  /** Set where the pipeline makes each change and confirms it, in place of `apply` and `resolve`. */
  confirmWithinMs?: number;
  /** `schema` is given for a schema other than the target. */
  branchName(pipeline: string, publishId: string, schema?: string): string;
  /** A table's name in OpenLineage, from its schema and its bare name. */
  dataset(schema: string, name: string): { namespace: string; name: string };
  /** What tells two tables apart where they have one name in OpenLineage, such as their branch. */
  scopeOf?(target: string): string;
  /** How a person queries a sealed table. */
  sealedName(version: Version, table: string): string;
  /** Why this store cannot serve this pipeline. */
  objections(definition: Definition): string[];
};

/**
 * Every method may be called twice with the same arguments, even at the same time, except `apply`.
 * Any may throw `StoreBusy` in place of waiting. After that, `apply` too is called again.
 */
export type Store = StoreInfo & {
  test(): Promise<StoreProblem[]>;
  /** What the target holds now. A publish is refused as `moved` if its tables have changed since. */
  head(target: string, schemas?: readonly string[]): Promise<Opaque>;
  open(branch: Branch, definition: Definition): Promise<Opaque>;
  /** In place of `open`, for a branch that exists already. Throws `invalid` if it cannot be used. */
  attach?(branch: Branch, definition: Definition): Promise<Attachment>;
  /**
   * `needed` tells the tables that will be published or read from those that may be left out.
   * `declared` is the version that the pipeline named, where it must.
   */
  seal(
    branch: Branch,
    needed: (table: string) => boolean,
    declared?: string,
    definition?: Definition,
  ): Promise<Version>;
  inspect(change: Change, pipeline: string): Promise<TableInspection[]>;
  engine(change: Change): Engine;
  /**
   * For a store that takes deltas: tries them out, where no consumer sees it. `apply` refuses them as `moved` if
   * they then replace other rows, or are stored otherwise in a column that they have or that `isChecked`.
   */
  rehearse?(change: Change, isChecked: (column: string) => boolean): Promise<Rehearsal>;
  /** For a store that takes deltas: why `apply` would refuse these as `moved`. */
  overlap?(change: Change, base: Opaque): Promise<string | undefined>;
  apply(operation: Operation, watch: Watch): Promise<Outcome>;
  /** Learns what became of an operation. Once this says `refused`, a late `apply` can do nothing. */
  resolve(operation: Operation): Promise<Outcome>;
  /** Whether an operation took effect here. Unlike `resolve`, it changes nothing. */
  hasReceipt?(operationId: string): Promise<boolean>;
  /**
   * Removes what Tidegate made for a publish, and never harms what the target shows. False if something
   * in the store still depends on it. A rollback may count on its own version and the one before it.
   */
  release(branch: Branch, version: Version | null): Promise<boolean>;
  /** Every branch that could go to these tables of a target, whoever made it, without the target itself. */
  branches?(target: string, tables: string[]): Promise<StoreBranch[]>;
  /** The tables that are not as our last operation left them. The answer is ignored if one ran meanwhile. */
  bypasses?(target: string, tables: WatchedTable[]): Promise<Bypass[]>;
  /** For a store that asks Tidegate before it changes a target. */
  hook?: Hook;
  /** What a target holds today, and an engine that reads it: the start of a new definition. */
  explore?(target: string): Promise<{ tables: SealedTable[]; engine: Engine }>;
  /** For a store in which existing tables must be brought under the gate, and can be let out again. */
  planHandover?(request: HandoverRequest): Promise<{ plan: HandoverPlan; version: Version }>;
};

export type HandoverRequest = Scope & {
  kind: "adopt" | "eject";
  publishId: string;
  tables: string[];
  /** For an eject: each table that was adopted, and the id of the version that holds it as it was then. */
  adopted?: [table: string, version: string][];
};

/** One kind of store. */
export type Driver<Config extends { kind: string }> = {
  config: z.ZodType<Config>;
  /** The same configuration with no secret in it. */
  redact(config: Config): Config;
  /** Puts back the secrets of `saved` that `config` leaves out, if it still names the same server. */
  keepSecrets(config: Config, saved: Config): Config;
  /** Opens no connection until a method needs one. */
  connect(config: Config): Store;
};
