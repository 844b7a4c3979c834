import type { BranchNaming } from "../../naming";

export const ACTIONS = "_lakefs_actions/";

export const isBranchName = (name: string): boolean => /^\w[-\w]*$/.test(name);

export const isOurs = (name: string): boolean => name.startsWith("tidegate-");

export function branchName(pipeline: string, publishId: string): string {
  const slug = pipeline.toLowerCase().replace(/[^a-z0-9]+/g, "-");
  return `wap-${slug.slice(0, 24)}-${publishId}`;
}

const BRANCH = /wap-[-0-9a-z]{0,24}-[0-9a-z]{12}\b/;
/** `branch/folder/table`, as lakeFS addresses a table. */
const IN_BRANCH_FOLDER = new RegExp(`^/?(${BRANCH.source})/(.*[^/])/?$`, "s");

export const naming: BranchNaming = {
  pattern: BRANCH,
  locate(dataset) {
    const [, branch, path] = IN_BRANCH_FOLDER.exec(dataset) ?? [];
    return branch ? { branch, on: (target) => `${target}/${path}` } : undefined;
  },
};

// Garbage collection spares what a branch points at, but not what a tag does. So two hidden branches
// keep a publish's version, and what it replaced, until its release.
export const versionPin = (publishId: string): string => `tidegate-version-${publishId}`;
export const beforePin = (publishId: string): string => `tidegate-before-${publishId}`;
export const publishOfPin = (name: string): string | undefined =>
  /^tidegate-(?:version|before)-(\w+)$/.exec(name)?.[1];

/** The hidden branch on which an operation's commit is put together. */
export const stageBranch = (operationId: string): string => `tidegate-stage-${operationId}`;
export const isStageBranch = (name: string): boolean => name.startsWith(stageBranch(""));

/** The tag that an operation merges, and the tag that says it never may. */
export const sourceTag = (operationId: string): string => `tidegate-merge-${operationId}`;
export const barTag = (operationId: string): string => `tidegate-barred-${operationId}`;

export const shortId = (commit: string): string => commit.slice(0, 12);
