import { randomBytes } from "node:crypto";
import { parse } from "yaml";

/** `bytes` is missing where the storage has lost them. */
export type Blob = { physical_address: string; checksum: string; size_bytes: number; bytes?: Buffer };
export type Tree = Map<string, Blob>;

type Notes = { message?: string; metadata?: Record<string, string> };
export type FakeCommit = Notes & {
  id: string;
  parents: string[];
  generation: number;
  committer: string;
  creation_date: number;
  tree: Tree;
};

/** `tree` includes what is not committed. `record` counts the rewrites of lakeFS's record of the branch. */
type FakeBranch = { commit: FakeCommit; tree: Tree; hidden: boolean; record: number };

type Action = {
  on: Record<string, { branches?: string[] } | null>;
  hooks: { properties: { url: string; headers?: Record<string, string> } }[];
};

export class Refusal extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

export function refuse(status: number, message: string): never {
  throw new Refusal(status, message);
}

const isSame = (a?: Blob, b?: Blob): boolean => a?.checksum === b?.checksum;

export function differences(from: Tree, to: Tree) {
  return [...new Set([...from.keys(), ...to.keys()])]
    .filter((path) => !isSame(from.get(path), to.get(path)))
    .map((path) => ({
      path,
      type: !to.has(path) ? "removed" : from.has(path) ? "changed" : "added",
      size_bytes: (to.get(path) ?? from.get(path))?.size_bytes,
    }));
}

function threeWay(base: Tree, source: Tree, destination: Tree, sourceWins = false): Tree {
  const merged = new Map(destination);
  for (const { path } of differences(base, source)) {
    const [was, theirs, ours] = [base.get(path), source.get(path), destination.get(path)];
    if (!sourceWins && !isSame(was, ours) && !isSame(theirs, ours)) refuse(409, "conflict found");
    if (theirs) merged.set(path, theirs);
    else merged.delete(path);
  }
  return merged;
}

/** What lakeFS does with commits, branches, tags and hooks, as far as Tidegate can tell. */
export class FakeRepository {
  readonly commits = new Map<string, FakeCommit>();
  readonly branches = new Map<string, FakeBranch>();
  readonly tags = new Map<string, FakeCommit>();
  protectedBranches: string[] = [];

  constructor(readonly id: string) {
    this.createBranch("main", this.#store([], new Map(), { message: "Repository created" }).id);
  }

  #store(parents: FakeCommit[], tree: Tree, { message, metadata }: Notes): FakeCommit {
    const commit = {
      id: randomBytes(32).toString("hex"),
      parents: parents.map(({ id }) => id),
      generation: Math.max(0, ...parents.map(({ generation }) => generation)) + 1,
      committer: "admin",
      creation_date: Math.floor(Date.now() / 1000),
      message,
      metadata,
      tree: new Map(tree),
    };
    this.commits.set(commit.id, commit);
    return commit;
  }

  #move(branch: FakeBranch, commit: FakeCommit): FakeCommit {
    Object.assign(branch, { commit, tree: new Map(commit.tree), record: branch.record + 1 });
    return commit;
  }

  branch(name: string): FakeBranch {
    return this.branches.get(name) ?? refuse(404, "branch not found");
  }

  writable(name: string): FakeBranch {
    if (this.protectedBranches.includes(name)) refuse(403, "cannot write to protected branch");
    return this.branch(name);
  }

  at(ref: string): FakeCommit {
    return (
      this.commits.get(ref) ??
      this.branches.get(ref)?.commit ??
      this.tags.get(ref) ??
      refuse(404, "not found")
    );
  }

  treeAt(ref: string): Tree {
    return this.branches.get(ref)?.tree ?? this.at(ref).tree;
  }

  createBranch(name: string, source: string, hidden = false): string {
    if (!/^\w[-\w]*$/.test(name)) refuse(400, "branch id: invalid value: validation error");
    if (this.branches.has(name)) refuse(409, "branch already exists: not unique");
    const commit = this.at(source);
    this.branches.set(name, { commit, tree: new Map(commit.tree), hidden, record: 0 });
    return commit.id;
  }

  commit(name: string, notes: Notes): FakeCommit {
    const branch = this.writable(name);
    if (differences(branch.commit.tree, branch.tree).length === 0) refuse(400, "commit: no changes");
    return this.#move(branch, this.#store([branch.commit], branch.tree, notes));
  }

  ancestors(commit: FakeCommit, firstParent = false): FakeCommit[] {
    const found = new Set([commit]);
    for (const { parents } of found)
      for (const id of parents.slice(0, firstParent ? 1 : 2)) found.add(this.at(id));
    return [...found].sort((a, b) => b.generation - a.generation);
  }

  mergeBase(a: FakeCommit, b: FakeCommit): FakeCommit {
    const ofB = new Set(this.ancestors(b));
    return this.ancestors(a).find((commit) => ofB.has(commit)) ?? refuse(500, "no merge base");
  }

  #beginUpdate(name: string): FakeBranch {
    const branch = this.branch(name);
    if (differences(branch.commit.tree, branch.tree).length > 0)
      refuse(400, `${name}: uncommitted changes (dirty branch)`);
    branch.record += 1;
    return branch;
  }

  async #runHooks(from: Tree, event: { event_type: string; branch_id: string } & Record<string, unknown>) {
    for (const [path, { bytes }] of from) {
      if (!path.startsWith("_lakefs_actions/")) continue;
      const { on, hooks }: Action = parse(String(bytes));
      if (!(event.event_type in on) || on[event.event_type]?.branches?.includes(event.branch_id) === false)
        continue;
      for (const { properties } of hooks) {
        const body = JSON.stringify({ ...event, repository_id: this.id, committer: "admin" });
        const reply = await fetch(properties.url, {
          method: "POST",
          headers: properties.headers,
          body,
        }).catch(() => refuse(412, `${event.event_type} hook aborted: action failed`));
        await reply.text();
        if (!reply.ok) refuse(412, `${event.event_type} hook aborted: status code: ${reply.status}`);
      }
    }
  }

  /** Starts over, on whatever the source and the branch are by then, if the branch's record changes meanwhile. */
  async merge(
    source: string,
    name: string,
    options: Notes & { strategy?: string; allow_empty?: boolean; squash_merge?: boolean },
  ): Promise<FakeCommit> {
    const branch = this.#beginUpdate(name);
    for (;;) {
      const [record, from, to] = [branch.record, this.at(source), branch.commit];
      const base = this.mergeBase(from, to);
      if (!options.allow_empty && differences(base.tree, from.tree).length === 0)
        refuse(400, `update branch ${name}: no changes`);
      const tree = threeWay(base.tree, from.tree, to.tree, options.strategy === "source-wins");
      const candidate = this.#store(options.squash_merge ? [to] : [to, from], tree, options);
      await this.#runHooks(from.tree, {
        event_type: "pre-merge",
        branch_id: name,
        source_ref: from.id,
        merge_source: source,
        commit_id: candidate.id,
        commit_metadata: options.metadata,
      });
      if (branch.record === record) return this.#move(branch, candidate);
    }
  }

  async revert(name: string, ref: string): Promise<void> {
    const [branch, undone] = [this.#beginUpdate(name), this.at(ref)];
    const tree = threeWay(undone.tree, this.at(undone.parents[0] ?? "").tree, branch.tree);
    await this.#runHooks(branch.tree, { event_type: "pre-revert", branch_id: name, source_ref: name });
    this.#move(branch, this.#store([branch.commit], tree, { message: `Revert ${ref}` }));
  }
}
