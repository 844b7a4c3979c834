import type { Actor } from "@/lib/access/actor";
import type { Publish } from "@/lib/generated/prisma/client";
import type { Tx } from "@/lib/platform/db";
import { whyNoRollback } from "./history";
import { scheduleOperation } from "./jobs";
import { whyNotNamedFor } from "./policy";
import { transition } from "./transition";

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
