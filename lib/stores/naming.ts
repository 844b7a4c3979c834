/** How a kind of store's branches, and the tables on them, appear in OpenLineage events. */
export type BranchNaming = {
  /** Finds, in any text, what `branchName` gives, which ends in the publish's id. It has no flags: one search looks for those of every store. */
  pattern: RegExp;
  /** For a store whose tools change a name's letter case: what the pattern found, as `branchName` spells it. */
  spell?(found: string): string;
  /** The branch that a dataset seems to be on, and the dataset's name on a target. */
  locate(dataset: string): { branch: string; on(target: string): string } | undefined;
};

/** Letters, digits and `_` only, so that SQL takes it without quotes, as a schema, a dataset or a ref. */
export function branchName(pipeline: string, publishId: string): string {
  const slug = pipeline.toLowerCase().replace(/[^a-z0-9]+/g, "_");
  return `wap_${slug.slice(0, 24)}_${publishId}`;
}

const BRANCH = /wap_\w{0,63}_[0-9a-z]{12}\b/;
/** `database.branch.table`, where the database may be missing and any part may be quoted. */
const ON_BRANCH = new RegExp(String.raw`^(.*?\.)??"?(${BRANCH.source})"?\.(.+)$`, "s");
const DBT_WORKING_SUFFIX = /__dbt_(?:tmp\d*|backup)$/;

const unquote = (name: string): string => name.replace(/^"(.*)"(\.?)$/s, "$1$2");

/** For the branches of `branchName`, which stand where a schema does in a table's name. */
export const schemaNaming: BranchNaming = {
  pattern: BRANCH,
  locate(dataset) {
    const [, database = "", branch, table = ""] = ON_BRANCH.exec(dataset) ?? [];
    if (!branch) return undefined;
    return {
      branch,
      on: (target) => `${unquote(database)}${target}.${unquote(table).replace(DBT_WORKING_SUFFIX, "")}`,
    };
  },
};
