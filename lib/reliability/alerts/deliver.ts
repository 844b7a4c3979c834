import type { Alert, AlertDestination } from "@/lib/generated/prisma/client";
import { durationMs } from "@/lib/model/common/duration";
import { AppError } from "@/lib/model/common/errors";
import { AlertContent } from "@/lib/model/reliability/alerts";
import { databaseNow, db, transaction } from "@/lib/platform/db/client";
import { newId } from "@/lib/platform/ids";
import type { Channel, Outcome } from "./channels/channel";
import { channelOf, connectionOf } from "./connection";
import { dropOvertaken } from "./overtaken";

const MOST_IN_A_MESSAGE = 10;
const FIRST_RETRY_MS = 2000;
const LONGEST_RETRY_MS = 300_000;
const GIVE_UP_AFTER_MS = 24 * 3_600_000;

/** Doubles with each attempt. A longer `Retry-After` wins. */
export function retryDelayMs(attempts: number, retryAfterMs = 0): number {
  const backOff = Math.min(FIRST_RETRY_MS * 2 ** (attempts - 1), LONGEST_RETRY_MS);
  return Math.max(backOff, Math.min(retryAfterMs, GIVE_UP_AFTER_MS));
}

export const newMessageId = (): string => `msg_${newId()}${newId()}`;

const contentsOf = (alerts: Alert[]) => alerts.map(({ content }) => AlertContent.parse(content));

/** Under the wrong TIDEGATE_SECRET, alerts wait and the log says why. */
function channelTo(destination: AlertDestination): Channel {
  try {
    return channelOf(connectionOf(destination));
  } catch (error) {
    if (!(error instanceof AppError)) throw error;
    return { intervalMs: 0, fits: () => true, send: async () => ({ kind: "retry", note: error.message }) };
  }
}

/** A message that has been tried goes again under its id, so that a receiver can tell it for a repeat. */
async function nextMessage(destinationName: string, channel: Channel) {
  const head = await db().alert.findMany({
    where: { destinationName, state: "queued" },
    orderBy: [{ messageId: { sort: "asc", nulls: "last" } }, { id: "asc" }],
    take: MOST_IN_A_MESSAGE + 1,
  });
  const isDelayed = head.some(({ attempts, outcome }) => attempts > 0 || outcome !== null);
  const overtaken = isDelayed ? await dropOvertaken(destinationName) : undefined;
  const queued = head.filter(({ id }) => !overtaken?.has(id));
  const tried = queued[0]?.messageId;
  const alerts = queued.filter(({ messageId }) => messageId === tried).slice(0, MOST_IN_A_MESSAGE);
  while (!tried && alerts.length > 1 && !channel.fits(contentsOf(alerts))) alerts.pop();
  const id = tried ?? newMessageId();
  await db().alert.updateMany({
    where: { id: { in: alerts.map((alert) => alert.id) } },
    data: { messageId: id, attempts: { increment: 1 } },
  });
  return { id, alerts, attempts: (alerts[0]?.attempts ?? 0) + 1, isLast: alerts.length === queued.length };
}

/** Sends one message to a destination that the caller has leased, notes what came of it, and ends the lease. */
export async function deliverNext(destination: AlertDestination): Promise<void> {
  const { name, leasedUntil, groupFor } = destination;
  const channel = channelTo(destination);
  const { id, alerts, attempts, isLast } = await nextMessage(name, channel);
  const outcome: Outcome | undefined =
    alerts.length > 0 ? await channel.send({ id, alerts: contentsOf(alerts) }) : undefined;

  // A backlog has been grouped already, so only the rate limit holds the rest of it back.
  const groupMs = outcome?.kind === "sent" && isLast ? durationMs(groupFor) : 0;
  const retryMs = outcome?.kind === "retry" ? retryDelayMs(attempts, outcome.afterMs) : 0;
  await transaction(async (tx) => {
    const now = await databaseNow(tx);
    const nextSendAt = new Date(now.getTime() + Math.max(channel.intervalMs, groupMs, retryMs));
    await tx.alertDestination.updateMany({
      where: { name, leasedUntil },
      data: { leasedUntil: null, nextSendAt },
    });
    if (!outcome) return;
    const state = ({ sent: "sent", refused: "failed", retry: "queued" } as const)[outcome.kind];
    const queued = { destinationName: name, state: "queued" } as const;
    await tx.alert.updateMany({
      where: { ...queued, messageId: id },
      data: { state, outcome: outcome.note, attemptedAt: now },
    });
    if (outcome.kind !== "retry") return;
    await tx.alert.updateMany({
      where: { ...queued, queuedAt: { lt: new Date(now.getTime() - GIVE_UP_AFTER_MS) } },
      data: { state: "failed", outcome: `Given up after 24 h. ${outcome.note}` },
    });
  });
}
