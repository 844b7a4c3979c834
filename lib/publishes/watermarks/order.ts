import { Prisma, type Publish } from "@/lib/generated/prisma/client";
import { IN_PROGRESS, STATES, type State } from "@/lib/model/publishes/states";
import type { Tx } from "@/lib/platform/db/client";
import { markIn, placeOf, raisedBy, readWatermarks, type Watermark } from "./marks";
import { whyTablesMisfit } from "./start";
import { isPast } from "./values";

// A load starts from the watermarks that it was handed, so as a rule it takes in the rows of any
// that failed before it. These are the cases in which that does not hold.

const ENDED: readonly State[] = ["rejected", "abandoned", "rolled_back"];
const UNPUBLISHED = STATES.filter((state) => state !== "published");

export type Gap = { reason: string; isClosing: boolean };

/** Its rows stand beside those of other keys, and cannot stand in for them. */
async function isBatch(tx: Tx, { id, backfill }: Publish): Promise<boolean> {
  return backfill || (await tx.publishTable.count({ where: { publishId: id, load: "append" } })) > 0;
}

/** For each other key, its last attempt that proposed anything and is not live. */
async function unpublishedBatches(tx: Tx, publish: Publish) {
  const attempts = await tx.publish.findMany({
    where: {
      ...placeOf(publish),
      key: { not: publish.key },
      state: { in: UNPUBLISHED },
      proposedWatermarks: { not: Prisma.DbNull },
    },
    select: { key: true, proposedWatermarks: true },
    orderBy: { seq: "asc" },
  });
  return new Map(attempts.map((attempt) => [attempt.key, attempt])).values();
}

/** A batch that had ended when a branch was opened left its rows to that branch, unless it is a backfill's. */
function isTakenIn({ state, stateAt }: Publish, { backfill, createdAt }: Publish): boolean {
  return !backfill && ENDED.includes(state) && stateAt < createdAt;
}

type Proposing = Pick<Publish, "proposedWatermarks">;

function isAhead(one: Proposing, other: Proposing, watermark: Watermark): boolean {
  return isPast(markIn(one.proposedWatermarks, watermark), markIn(other.proposedWatermarks, watermark));
}

/** The batch, neither published nor skipped, that a publish would carry a watermark past. */
export async function findGap(tx: Tx, publish: Publish): Promise<Gap | undefined> {
  if (publish.proposedWatermarks === null || !(await isBatch(tx, publish))) return undefined;
  const raised = raisedBy(publish, await readWatermarks(tx, publish));
  if (raised.length === 0) return undefined;
  for (const batch of await unpublishedBatches(tx, publish)) {
    const passed = raisedBy(batch, raised).find((watermark) => isAhead(publish, batch, watermark));
    if (!passed) continue;
    const attempts = await tx.publish.findMany({
      where: { ...placeOf(publish), key: batch.key, dryRun: false },
    });
    if (attempts.some(({ state, skippedAt }) => state === "published" || skippedAt)) continue;
    if (attempts.every((attempt) => isTakenIn(attempt, publish))) continue;
    // Two that are each ahead on one watermark would wait for each other for ever.
    const isMutual = raised.some((watermark) => isAhead(batch, publish, watermark));
    return {
      reason: `It would move \`${passed.name}\` past \`${batch.key}\`, which must first be published or skipped.`,
      isClosing:
        !isMutual && attempts.some(({ state }) => IN_PROGRESS.includes(state) || state === "unknown"),
    };
  }
  return undefined;
}

export type Drift = { reason: string; since: Date };

function driftOf(publish: Publish, watermark: Watermark, appends: boolean): string | undefined {
  const { name, mark } = watermark;
  const handed = markIn(publish.handedWatermarks, watermark);
  const proposed = markIn(publish.proposedWatermarks, watermark);
  const back = mark ? `went back to \`${mark.text}\`` : "was reset";
  if (isPast(handed, mark) && isPast(proposed, mark))
    return `\`${name}\` ${back} after this branch was opened at \`${handed?.text}\`, so the rows in between would be left out.`;
  if (appends && isPast(mark, handed) && isPast(proposed, handed))
    return `\`${name}\` went on to \`${mark?.text}\` after this branch was opened, so some of its rows may be in the table already.`;
  return undefined;
}

/** Why a publish no longer starts where the watermarks stand. A person who knows that may still approve it. */
export async function findDrift(tx: Tx, publish: Publish): Promise<Drift | undefined> {
  const misfit = await whyTablesMisfit(tx, publish);
  const first = misfit ? [{ reason: misfit, since: publish.createdAt }] : [];
  if (publish.proposedWatermarks === null) return first[0];
  const appends = !publish.backfill && (await isBatch(tx, publish));
  const drifts = (await readWatermarks(tx, publish)).flatMap((watermark) => {
    const reason = driftOf(publish, watermark, appends);
    return reason && watermark.changedAt ? [{ reason, since: watermark.changedAt }] : [];
  });
  const all = [...first, ...drifts].sort((one, other) => other.since.getTime() - one.since.getTime());
  return (
    all[0] && { reason: [...new Set([misfit, all[0].reason])].filter(Boolean).join(" "), since: all[0].since }
  );
}
