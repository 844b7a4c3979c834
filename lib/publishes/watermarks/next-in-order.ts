import type { Publish } from "@/lib/generated/prisma/client";
import { SYSTEM } from "@/lib/model/access/actor";
import { conflict } from "@/lib/model/common/errors";
import type { Tx } from "@/lib/platform/db/client";
import { scheduleOperation } from "../record/jobs";
import { transition } from "../record/transition";
import { findDrift, findGap } from "./order";
import { whyMisplaced } from "./start";

const LOOK_AGAIN_MS = 1000;

export async function refuseIfOutOfOrder(tx: Tx, publish: Publish): Promise<void> {
  const gap = await findGap(tx, publish);
  if (gap && !gap.isClosing) throw conflict("out_of_turn", `Cannot approve this publish yet. ${gap.reason}`);
}

/** Whether the watermarks let an approved publish go live now. If not, it waits, fails or returns to a person. */
export async function isNextInOrder(tx: Tx, publish: Publish): Promise<boolean> {
  const misplaced = await whyMisplaced(tx, publish);
  if (misplaced) {
    await transition(tx, SYSTEM, publish, "fail", { reason: misplaced });
    return false;
  }
  const gap = await findGap(tx, publish);
  if (gap?.isClosing) {
    await tx.publish.update({ where: { id: publish.id }, data: { progress: gap.reason } });
    await scheduleOperation(tx, publish, LOOK_AGAIN_MS);
    return false;
  }
  const drift = await findDrift(tx, publish);
  const isAccepted =
    drift && (await tx.approval.count({ where: { publishId: publish.id, at: { gt: drift.since } } })) > 0;
  const reason = gap?.reason ?? (isAccepted ? undefined : drift?.reason);
  if (reason) await transition(tx, SYSTEM, publish, "await_approval", { reason });
  return !reason;
}
