import type { Branch, Operation, Outcome, Store } from "../store";

/** A target, and three tables of it that no other test uses. Each has one integer column, `id`. */
export type Place = { target: string; tables: [string, string, string] };

/**
 * The world around a store: a writer, a consumer and a network. None of these may go through the
 * store's own code, or a fault there would hide itself.
 */
export type StoreHarness = {
  store: Store;
  /** Its tables have no rows yet, and need not exist. */
  newPlace(): Promise<Place>;
  /** As a writer: makes these the only rows of a table on a branch. May throw once the branch is sealed. */
  write(branch: Branch, table: string, ids: number[]): Promise<void>;
  /** As a consumer, in any order. No rows for a table that does not exist. */
  read(target: string, table: string): Promise<number[]>;
  /** Makes the network lose the next request that changes a target, or its reply, and cut that connection. */
  lose(what: "request" | "reply"): void;

  /** Makes the server fail when it comes to change this live table. Gives what mends it. */
  breakTable?(schema: string, table: string): Promise<() => Promise<unknown>>;
  /** For a store with `attach`: cuts a branch of the target, as a pipeline would, and gives its name. */
  cutBranch?(place: Place): Promise<string>;
  /** For a store with `attach`: a table's rows on a branch. */
  readBranch?(branch: Branch, table: string): Promise<number[]>;
  /** For a store with `bypasses`: makes these a live table's rows, without Tidegate. */
  bypass?(target: string, table: string, ids: number[]): Promise<void>;
  /** For a store whose ids are 64-bit numbers: that of a live table's snapshot. Use ids that a double cannot hold. */
  snapshotId?(target: string, table: string): Promise<bigint>;
  /** For a store that leaves the change to the pipeline: does the pipeline's part, in place of `apply`. */
  carryOut?(operation: Operation): Promise<Outcome>;
};

/** The suite makes more than this many of whatever a store lists. A harness should have its server page at it. */
export const PAGE_SIZE = 2;
