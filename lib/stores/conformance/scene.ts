import { expect, vi } from "vitest";
import { Definition } from "@/lib/model/pipelines/definition";
import { newId } from "@/lib/platform/ids";
import { outwait } from "../busy";
import type { Branch, Change, Opaque, Operation, Outcome, Watch, WatchedTable } from "../store";
import type { Place, StoreHarness } from "./harness";

/** Each table's ids. */
export type Rows = Record<string, number[]>;

export type Opened = { branch: Branch; base: Opaque; definition: Definition };
export type Sealed = Opened & { change: Change };
export type Applied = Sealed & { operation: Operation; receipt: Opaque };

export const WATCH: Watch = { signal: new AbortController().signal, progress: async () => undefined };

/** Whatever a store gives us comes back to it from a JSON column. */
const stored = <T>(value: T): T => JSON.parse(JSON.stringify(value));

/** Calls a store as the gate does, on one test's own tables. */
export class Scene {
  constructor(
    readonly harness: StoreHarness,
    readonly place: Place,
  ) {}

  get store() {
    return this.harness.store;
  }

  get target() {
    return this.place.target;
  }

  definition(tables: string[]): Definition {
    const { target } = this;
    return Definition.parse({
      name: "suite",
      store: "suite",
      target,
      tables: tables.map((name) => ({ name })),
    });
  }

  /** The branch of a new publish, before the store has heard of it. */
  newBranch(attachTo?: string): Branch {
    const id = newId();
    const name = attachTo ?? this.store.branchName("suite", id);
    return { id, name, target: this.target, ref: null, attached: attachTo !== undefined };
  }

  async open(tables: string[], branch = this.newBranch()): Promise<Opened> {
    const definition = this.definition(tables);
    const base = stored(await this.store.head(this.target));
    const ref = stored(await this.store.open(branch, definition));
    return { branch: { ...branch, ref }, base, definition };
  }

  async attach(name: string, tables: string[]): Promise<Opened & { isBaseKnown: boolean }> {
    const [branch, definition] = [this.newBranch(name), this.definition(tables)];
    const head = await this.store.head(this.target);
    const { ref, base } = stored((await this.store.attach?.(branch, definition)) ?? expect.unreachable());
    return { branch: { ...branch, ref }, base: stored(base ?? head), definition, isBaseKnown: base !== null };
  }

  async write(branch: Branch, rows: Rows): Promise<void> {
    for (const [table, ids] of Object.entries(rows)) await this.harness.write(branch, table, ids);
  }

  async seal(opened: Opened): Promise<Sealed> {
    const tables = opened.definition.tables.map(({ checks: _, ...table }) => table);
    const needed = (table: string) => tables.some(({ name }) => name === table);
    const declared = this.store.confirmation ? opened.branch.name : undefined;
    const version = stored(await this.store.seal(opened.branch, needed, declared));
    return { ...opened, change: { target: this.target, version, tables } };
  }

  /** Opens, writes and seals. */
  async stage(rows: Rows): Promise<Sealed> {
    const opened = await this.open(Object.keys(rows));
    await this.write(opened.branch, rows);
    return this.seal(opened);
  }

  publishing({ change, base }: Sealed): Operation {
    return { ...change, id: newId(), kind: "publish", base };
  }

  rollingBack({ change, operation, receipt }: Applied): Operation {
    return { ...change, id: newId(), kind: "rollback", undoes: { id: operation.id, receipt } };
  }

  /** Applies an operation, and asks after it until its outcome is known. */
  async run(operation: Operation): Promise<Outcome> {
    const first = await (this.harness.carryOut?.(operation) ??
      outwait(() => this.store.apply(operation, WATCH)));
    if (first.kind !== "unknown") return stored(first);
    const ask = async () => {
      const outcome = await this.store.resolve(operation);
      expect(outcome).not.toMatchObject({ kind: "unknown" });
      return stored(outcome);
    };
    return vi.waitFor(ask, { timeout: 60_000, interval: 100 });
  }

  async #apply(sealed: Sealed, operation: Operation): Promise<Applied> {
    const outcome = await this.run(operation);
    if (outcome.kind !== "applied") expect.unreachable(`The ${operation.kind}: ${JSON.stringify(outcome)}`);
    return { ...sealed, operation, receipt: outcome.receipt };
  }

  goLive(sealed: Sealed): Promise<Applied> {
    return this.#apply(sealed, this.publishing(sealed));
  }

  async publish(rows: Rows): Promise<Applied> {
    return this.goLive(await this.stage(rows));
  }

  rollBack(published: Applied): Promise<Applied> {
    return this.#apply(published, this.rollingBack(published));
  }

  release({ branch, change }: Opened & Partial<Sealed>): Promise<boolean> {
    return this.store.release(branch, change?.version ?? null);
  }

  /** Fails unless a consumer reads exactly these rows. */
  async expectLive(rows: Rows): Promise<void> {
    const live: Rows = {};
    for (const table of Object.keys(rows))
      live[table] = (await this.harness.read(this.target, table)).sort((a, b) => a - b);
    expect(live).toEqual(rows);
  }

  /** The bypasses of the tables that these operations were the last to change. */
  async bypasses(...last: Applied[]) {
    const watched = last.flatMap(({ operation, receipt }) =>
      operation.tables.map(({ name }): WatchedTable => ({ name, last: operation, receipt })),
    );
    return (await this.store.bypasses?.(this.target, watched)) ?? expect.unreachable();
  }

  /** Whether the store lists a branch, or anything else that it made for the branch's publish. */
  async lists(branch: Branch): Promise<boolean> {
    const listed = (await this.store.branches?.(this.target, this.place.tables)) ?? expect.unreachable();
    return listed.some(({ name, publishId }) => name === branch.name || publishId === branch.id);
  }
}
