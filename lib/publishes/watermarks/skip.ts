import type { Publish } from "@/lib/generated/prisma/client";
import type { Actor } from "@/lib/model/access/actor";
import { conflict } from "@/lib/model/common/errors";
import { allows, KEY_TAKEN, type State } from "@/lib/model/publishes/states";
import { databaseNow, type Tx } from "@/lib/platform/db/client";
import { logPublish } from "../record/actions";
import { withPublish } from "../record/records";
import { transition } from "../record/transition";
import { placeOf, raisedBy, readWatermarks } from "./marks";
import { raiseWatermarks } from "./move";
import { findGap } from "./order";

const SKIPPABLE: readonly State[] = [
  "blocked",
  "pending",
  "stale",
  "failed",
  "rejected",
  "abandoned",
  "rolled_back",
];

export async function whyNoSkip(tx: Tx, publish: Publish): Promise<string | undefined> {
  const { id, key, state } = publish;
  if (!SKIPPABLE.includes(state)) return `It is ${state.replace("_", " ")}.`;
  if (publish.skippedAt) return "It was skipped already.";
  if (publish.proposedWatermarks === null)
    return "It proposed no watermark, so there is nothing to move past it.";
  if (raisedBy(publish, await readWatermarks(tx, publish)).length === 0)
    return "The watermarks are past it already.";
  const other = await tx.publish.findFirst({
    where: { ...placeOf(publish), key, dryRun: false, id: { not: id }, state: { in: [...KEY_TAKEN] } },
  });
  if (other) return `Attempt ${other.attempt} at the same key is ${other.state.replace("_", " ")}.`;
  return (await findGap(tx, publish))?.reason;
}

/** Leaves a batch's rows out for good, and moves the watermarks past it. */
export function skipPublish(actor: Actor, id: string, reason: string): Promise<void> {
  return withPublish(id, async (tx, publish) => {
    if (publish.skippedAt) return;
    const obstacle = await whyNoSkip(tx, publish);
    if (obstacle) throw conflict("cannot_skip", `Cannot skip this publish. ${obstacle}`);
    if (allows(publish.state, "reject")) await transition(tx, actor, publish, "reject", { reason, note: "" });
    await tx.publish.update({ where: { id }, data: { skippedAt: await databaseNow(tx) } });
    await raiseWatermarks(tx, actor, publish, { cause: "skip", reason });
    await logPublish(tx, actor, publish, "skip", { note: reason });
  });
}
