import type { Operation, Publish } from "@/lib/generated/prisma/client";
import { type Actor, SYSTEM } from "@/lib/model/access/actor";
import { describeDuration } from "@/lib/model/common/duration";
import { type AppError, conflict } from "@/lib/model/common/errors";
import type { PublishView } from "@/lib/model/publishes/publish";
import type { Confirmation } from "@/lib/model/publishes/requests";
import { allows } from "@/lib/model/publishes/states";
import { databaseNow, type Tx } from "@/lib/platform/db/client";
import type { Outcome } from "@/lib/stores/store";
import { readStoreInfo } from "@/lib/stores/stores";
import { logPublish } from "../record/actions";
import { livePublishes } from "../record/history";
import { scheduleOperation } from "../record/jobs";
import { findPublish, versionOf, withPublish } from "../record/records";
import { transition } from "../record/transition";
import { claimOperation } from "./claim";
import { settle } from "./settle";

// Where the pipeline changes the target, an operation is recorded and holds the target as any other.
// Its confirmation stands for the store's receipt.

/** Starts or ends the wait for a confirmation. False if the operation is ours to apply. */
export async function leaveToPipeline(tx: Tx, publish: Publish, operation: Operation): Promise<boolean> {
  const limitMs = (await readStoreInfo(tx, publish.storeName)).confirmation?.withinMs;
  if (limitMs === undefined) return false;
  const now = (await databaseNow(tx)).getTime();
  const confirmBy = operation.confirmBy ?? new Date(now + limitMs);
  const where = { id: operation.id };

  if (!operation.confirmBy || now < confirmBy.getTime()) {
    await tx.operation.update({ where, data: { sent: true, confirmBy } });
    const progress = `Waiting for the pipeline to make the ${operation.kind} and confirm it.`;
    await tx.publish.update({ where: { id: publish.id }, data: { progress } });
    await scheduleOperation(tx, publish, confirmBy.getTime() - now);
  } else if (allows(publish.state, "lose_track")) {
    const waited = describeDuration(confirmBy.getTime() - operation.startedAt.getTime());
    const reason = `The pipeline did not confirm the ${operation.kind} within ${waited}, so what \`${publish.target}\` holds is not known.`;
    await tx.operation.update({ where, data: { state: "unknown", reason } });
    await transition(tx, SYSTEM, publish, "lose_track", { reason });
  }
  return true;
}

/** What the pipeline is asked to do now, if anything. */
export async function showAwaited(tx: Tx, publish: Publish): Promise<PublishView["awaiting"]> {
  const operation = await tx.operation.findFirst({
    where: { publishId: publish.id, settledAt: null, confirmBy: { not: null } },
    select: { kind: true, tables: true, confirmBy: true },
  });
  if (!operation?.confirmBy) return null;
  const confirmBy = operation.confirmBy.toISOString();
  if (operation.kind !== "rollback") return { operation: "publish", confirmBy, restore: [] };

  const previous = await livePublishes(tx, publish, operation.tables, publish.liveSeq ?? 0n);
  const earlier = await tx.publish.findMany({ where: { id: { in: previous.map(({ id }) => id) } } });
  const restore = operation.tables.map((table) => {
    const id = previous.find((live) => live.table === table)?.id;
    const found = earlier.find((candidate) => candidate.id === id);
    return { table, version: found ? versionOf(found).id : null };
  });
  return { operation: "rollback", confirmBy, restore };
}

async function isSettledAs(tx: Tx, { id }: Publish, { operation, applied }: Confirmation): Promise<boolean> {
  const last = await tx.operation.findFirst({
    where: { publishId: id, kind: operation },
    orderBy: { seq: "desc" },
    select: { state: true },
  });
  return last?.state === (applied ? "applied" : "refused");
}

function notAwaited({ state, reason, progress }: Publish, operation = "change"): AppError {
  return conflict(
    "wrong_state",
    `No ${operation} of this publish awaits a confirmation: it is ${state.replace("_", " ")}. ${progress ?? reason ?? ""}`.trim(),
  );
}

export async function confirmOperation(actor: Actor, id: string, confirmation: Confirmation): Promise<void> {
  const { version, applied, reason } = confirmation;
  const refusal = await withPublish(id, async (tx, publish) => {
    if (!(await readStoreInfo(tx, publish.storeName)).confirmation) {
      throw conflict(
        "not_needed",
        `Tidegate changes store \`${publish.storeName}\` itself, so there is nothing to confirm.`,
      );
    }
    if (!publish.version) throw notAwaited(publish);
    const audited = versionOf(publish).id;
    if (version !== audited)
      throw conflict("wrong_version", `This publish is of version \`${audited}\`, not \`${version}\`.`);

    // A quick pipeline can get here before the job that records the operation.
    const operation = await claimOperation(tx, publish);
    if (!operation || operation.kind !== confirmation.operation) {
      if (await isSettledAs(tx, publish, confirmation)) return undefined;
      // Returned, not thrown, so that a publish which the claim found stale stays so.
      return notAwaited(await findPublish(tx, id), confirmation.operation);
    }
    const note = applied ? `The ${operation.kind} took effect.` : `The ${operation.kind} failed: ${reason}`;
    await logPublish(tx, actor, publish, "confirm", { note, version });
    const outcome: Outcome = applied
      ? { kind: "applied", receipt: {} }
      : { kind: "refused", fault: "lasting", reason: `The pipeline could not make the change: ${reason}` };
    await settle(tx, publish, operation, outcome, actor);
    return undefined;
  });
  if (refusal) throw refusal;
}
