import type { Tx } from "@/lib/platform/db/client";
import type { Branch } from "../events/context";
import type { Name } from "../events/names";

/** `database.branch.table`, where the database may be missing and any part may be quoted. */
const ON_BRANCH = /^(.*?\.)??"?(wap_\w{0,63}_[0-9a-z]{12})"?\.(.+)$/s;
/** `branch/folder/table`, as lakeFS addresses a table. */
const IN_BRANCH_FOLDER = /^\/?(wap-[-0-9a-z]{0,24}-[0-9a-z]{12})\/(.*[^/])\/?$/s;
const DBT_WORKING_SUFFIX = /__dbt_(?:tmp\d*|backup)$/;
const BRANCH = /wap(?:_\w{0,63}_|-[-0-9a-z]{0,24}-)[0-9a-z]{12}\b/g;

const unquote = (name: string): string => name.replace(/^"(.*)"(\.?)$/s, "$1$2");

export const branchesIn = (text: string): string[] => text.match(BRANCH) ?? [];

/** Knows the branches that some events mention, and so the production name of each table on them. */
export class Branches {
  private constructor(private readonly publishes: ReadonlyMap<string, Branch>) {}

  /** `carried` are the branches that imported events tell of. Our own publishes overrule them. */
  static async find(tx: Tx, names: Iterable<string>, carried: readonly Branch[] = []): Promise<Branches> {
    const branches = [...new Set(names)];
    const found =
      branches.length + carried.length
        ? await tx.$queryRaw<Branch[]>`
          SELECT id AS publish, branch, target FROM publishes
          WHERE branch = ANY(${branches}::text[]) OR id = ANY(${carried.map(({ publish }) => publish)}::text[])`
        : [];
    // An event must not give a publish of ours a second branch, through which to assert on it.
    const foreign = carried.filter(({ publish }) => !found.some((ours) => ours.publish === publish));
    return new Branches(new Map([...foreign, ...found].map((one) => [one.branch, one])));
  }

  among(names: readonly string[]): Branch[] {
    return [...new Set(names)].flatMap((name) => this.publishes.get(name) ?? []);
  }

  resolve(dataset: Name): { name: Name; publishId?: string } {
    if (!this.publishes.size) return { name: dataset };
    const [, folder = "", path] = IN_BRANCH_FOLDER.exec(dataset.name) ?? [];
    const inLake = this.publishes.get(folder);
    if (inLake) {
      const name = { namespace: dataset.namespace, name: `${inLake.target}/${path}` };
      return { name, publishId: inLake.publish };
    }
    const [, database = "", branch = "", table = ""] = ON_BRANCH.exec(dataset.name) ?? [];
    const publish = this.publishes.get(branch);
    if (!publish) return { name: dataset };
    const name = `${unquote(database)}${publish.target}.${unquote(table).replace(DBT_WORKING_SUFFIX, "")}`;
    return { name: { namespace: dataset.namespace, name }, publishId: publish.publish };
  }

  /** dbt names each job after its model's schema, which would make a new job of it on every branch. */
  job(job: Name): Name {
    if (!this.publishes.size) return job;
    const name = job.name.replace(BRANCH, (branch) => this.publishes.get(branch)?.target ?? branch);
    return { namespace: job.namespace, name };
  }
}
