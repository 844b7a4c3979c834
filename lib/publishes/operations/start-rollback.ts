import type { Publish } from "@/lib/generated/prisma/client";
import type { Actor } from "@/lib/model/access/actor";
import type { Tx } from "@/lib/platform/db/client";
import { whyNotNamedFor } from "../gate/policy";
import { whyNoRollback } from "../record/history";
import { scheduleOperation } from "../record/jobs";
import { transition } from "../record/transition";

/** Starts to roll back a live publish, or says why that cannot be done. The caller holds the target. */
export async function startRollback(
  tx: Tx,
  actor: Actor,
  publish: Publish,
  reason: string,
): Promise<string | undefined> {
  const obstacle = (await whyNotNamedFor(tx, actor, publish)) ?? (await whyNoRollback(tx, publish));
  if (!obstacle) await scheduleOperation(tx, await transition(tx, actor, publish, "roll_back", { reason }));
  return obstacle;
}
