import { z } from "zod";
import { listNames, namesOf } from "@/lib/model/common/text";
import type { Operation } from "../../store";
import type { Commit, Lakefs } from "./api";
import { changedTables, changesOutside } from "./folders";

/** The key, in a merge commit's metadata, of the operation that made it. */
export const RECEIPT_KEY = "tidegate.operation";

const Head = z.object({ commit: z.string() });

export const VersionRef = z.object({
  publishId: z.string(),
  unreadable: z.array(z.object({ table: z.string(), fault: z.string() })),
});
export type VersionRef = z.infer<typeof VersionRef>;

/** A merge commit of ours, and what the target pointed at until then. */
export const Receipt = z.object({ commit: z.string(), before: z.string() });
export type Receipt = z.infer<typeof Receipt>;

export const receiptOf = ({ id, parents }: Commit): Receipt =>
  Receipt.parse({ commit: id, before: parents[0] });

/**
 * lakeFS also stores the commits that a hook refused, so only one that the target has pointed at is a
 * receipt. `since` is a commit from before the operation, at which the search can end.
 */
export async function findReceipt(
  lake: Lakefs,
  target: string,
  operationId: string,
  since?: string,
): Promise<Receipt | undefined> {
  for await (const commit of lake.history(target)) {
    if (commit.metadata?.[RECEIPT_KEY] === operationId) return receiptOf(commit);
    if (commit.id === since) break;
  }
  return undefined;
}

/** An operation in lakeFS's terms: while `tables` are as in commit `since`, make them as in commit `wanted`. */
export type Plan = { tables: string[]; since: string; wanted: string };

/** Undefined for a rollback whose publish the target's history does not hold. */
export async function planOf(lake: Lakefs, operation: Operation): Promise<Plan | undefined> {
  const tables = namesOf(operation.tables);
  if (operation.kind === "publish")
    return { tables, since: Head.parse(operation.base).commit, wanted: operation.version.id };
  if (operation.kind !== "rollback") return undefined;
  const { id, receipt } = operation.undoes;
  const undone = Receipt.safeParse(receipt).data ?? (await findReceipt(lake, operation.target, id));
  return undone && { tables, since: undone.commit, wanted: undone.before };
}

export async function whyMoved(
  lake: Lakefs,
  { tables, since }: Plan,
  head: string,
): Promise<string | undefined> {
  const moved = await changedTables(lake, since, head, tables);
  return moved.length > 0 ? `Someone has changed ${listNames(moved)} in the meantime.` : undefined;
}

/** Why `commit` is anything but `head` with the plan carried out. */
export async function whyAstray(
  lake: Lakefs,
  { tables, wanted }: Plan,
  head: string,
  commit: string,
): Promise<string | undefined> {
  const unlike = await changedTables(lake, wanted, commit, tables);
  if (unlike.length > 0) return `The merge would not leave ${listNames(unlike)} as audited.`;
  const strays = (await changesOutside(lake, head, commit, tables)).map(({ path }) => path);
  return strays.length > 0
    ? `The merge would change ${listNames(strays)}, which no audit has read.`
    : undefined;
}
