import { z } from "zod";
import type { Transition } from "@/lib/model/publishes/states";
import type { Tx } from "@/lib/platform/db/client";
import { newId } from "@/lib/platform/ids";
import { enqueue, type Job } from "@/lib/platform/jobs/jobs";

const DiffOrder = z.object({ diffId: z.string(), interruptedAt: z.number().optional() });
export type DiffOrder = z.infer<typeof DiffOrder>;

export const diffJob: Job<DiffOrder> = {
  name: "diff",
  lane: "slow",
  payload: DiffOrder,
};

/** Diffs share one queue, so together they take one slow worker and leave the rest to audits. */
const QUEUE = "diffs";

/** The verdicts after which a person looks. Any other diff starts when it is first asked for. */
const FOR_A_PERSON: readonly Transition[] = [
  "block",
  "await_approval",
  "overtake",
  "pass_dry_run",
  "block_dry_run",
];

/** Starts the diff of each audited table that has none. The caller holds the publish's target. */
export async function startDiffs(tx: Tx, publishId: string): Promise<void> {
  const tables = await tx.publishTable.findMany({
    where: { publishId, diff: null, rowsAfter: { not: null } },
    orderBy: { rowsAfter: "asc" },
    select: { name: true },
  });
  const data = tables.map(({ name }) => ({ id: newId(), publishId, tableName: name }));
  if (data.length > 0) await tx.tableDiff.createMany({ data });
  for (const { id } of data) await enqueue(tx, diffJob, { diffId: id }, { queue: QUEUE });
}

const PAUSE_MS = 2000;

/** Sends a diff whose table is locked to the back of the queue. False once it has waited for `patienceMs`. */
export async function postponeDiff(tx: Tx, order: DiffOrder, patienceMs: number): Promise<boolean> {
  const { diffId, interruptedAt = Date.now() } = order;
  if (Date.now() - interruptedAt >= patienceMs) return false;
  await tx.tableDiff.updateMany({ where: { id: diffId }, data: { startedAt: null } });
  await enqueue(tx, diffJob, { diffId, interruptedAt }, { queue: QUEUE, delayMs: PAUSE_MS });
  return true;
}

export async function diffAfterVerdict(tx: Tx, publishId: string, transition: Transition): Promise<void> {
  if (FOR_A_PERSON.includes(transition)) await startDiffs(tx, publishId);
}
