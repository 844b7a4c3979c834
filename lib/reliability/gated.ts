import type { Publish } from "@/lib/generated/prisma/client";
import { lockName, type Tx } from "@/lib/platform/db";
import { newId } from "@/lib/platform/ids";
import type { Transition } from "@/lib/publishes/states";

type Cause = Pick<Publish, "id" | "pipelineName" | "origin" | "auditId">;

async function blockingChecks(tx: Tx, { id, auditId }: Cause): Promise<string[]> {
  const results = await tx.result.findMany({
    where: {
      audit: { publishId: id, OR: [{ kind: "reported" }, { id: auditId ?? "" }] },
      blocking: true,
      status: { notIn: ["pass", "warn"] },
    },
    select: { name: true },
  });
  return results.map(({ name }) => name);
}

/** Call this in the transaction of every transition, so that an incident and its cause commit together. */
export async function trackGatedIncident(
  tx: Tx,
  publish: Cause,
  transition: Transition,
  at: Date,
): Promise<void> {
  if (publish.origin === "adoption" && transition !== "finish_rollback") return;
  if (transition !== "block" && transition !== "finish_rollback" && transition !== "go_live") return;

  const { pipelineName } = publish;
  await lockName(tx, "gated incident", pipelineName);
  const open = await tx.incident.findFirst({
    where: { kind: "gated", subject: pipelineName, endedAt: null },
  });

  if (transition === "go_live") {
    if (!open) return;
    // `at` was read before the lock, so it can be a moment older than a block that committed first.
    const endedAt = at > open.openedAt ? at : open.openedAt;
    await tx.incident.update({ where: { id: open.id }, data: { endedAt, endedByPublishId: publish.id } });
    return;
  }

  const failed = transition === "block" ? await blockingChecks(tx, publish) : [];
  const checks = [...new Set([...(open?.checks ?? []), ...failed])].sort();
  if (open) {
    await tx.incident.update({ where: { id: open.id }, data: { checks } });
    return;
  }
  await tx.incident.create({
    data: {
      id: newId(),
      kind: "gated",
      subject: pipelineName,
      pipelineName,
      cause: transition === "block" ? "blocked" : "rolled_back",
      checks,
      openedAt: at,
      openedByPublishId: publish.id,
    },
  });
}
