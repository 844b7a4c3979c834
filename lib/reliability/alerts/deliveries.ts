import { logAction } from "@/lib/access/action-log";
import type { Alert } from "@/lib/generated/prisma/client";
import type { Actor } from "@/lib/model/access/actor";
import { type Page, toPage } from "@/lib/model/common/paging";
import {
  AlertContent,
  type DeliveryQuery,
  type DeliveryView,
  type DestinationView,
} from "@/lib/model/reliability/alerts";
import { databaseNow, db, transaction } from "@/lib/platform/db/client";
import { channelOf, connectionOf } from "./connection";
import { newMessageId } from "./deliver";
import { FAILED, findDestination, getDestination } from "./destinations";
import { contentOf } from "./raise";

const KEPT_MS = 30 * 86_400_000;

function toView({ content, state, attempts, outcome, attemptedAt, messageId }: Alert): DeliveryView {
  const delivery = { state, attempts, outcome, messageId, attemptedAt: attemptedAt?.toISOString() ?? null };
  return { ...AlertContent.parse(content), ...delivery };
}

export async function listDeliveries(
  name: string,
  { cursor, limit, state }: DeliveryQuery,
): Promise<Page<DeliveryView>> {
  await findDestination(db(), name);
  const alerts = await db().alert.findMany({
    where: { destinationName: name, state, ...(cursor && { id: { lt: BigInt(cursor) } }) },
    orderBy: { id: "desc" },
    take: limit + 1,
  });
  const { items, next } = toPage(alerts, limit, ({ id }) => String(id));
  return { items: items.map(toView), next };
}

/** Goes at once and only once, past the queue and any mute, since a person is waiting for the answer. */
export async function sendTest(actor: Actor, name: string): Promise<DeliveryView> {
  const channel = channelOf(connectionOf(await findDestination(db(), name)));
  const messageId = newMessageId();
  const content = contentOf(
    {
      kind: "test",
      cause: [messageId],
      title: "Test alert",
      detail: `${actor.name} sent this to try the destination \`${name}\`.`,
      productionAffected: false,
      production: "Production is untouched.",
      pipeline: null,
      path: "/settings/alerts",
    },
    await databaseNow(db()),
  );
  const { kind, note } = await channel.send({ id: messageId, alerts: [content] });
  const state = kind === "sent" ? "sent" : "failed";
  const attempt = { messageId, attempts: 1, outcome: note, attemptedAt: await databaseNow(db()) };
  return toView(
    await db().alert.create({
      data: { destinationName: name, cause: content.id, content, state, ...attempt },
    }),
  );
}

export async function retryFailed(actor: Actor, name: string): Promise<DestinationView> {
  await transaction(async (tx) => {
    const { count } = await tx.alert.updateMany({
      where: { destinationName: name, ...FAILED },
      data: { state: "queued", messageId: null, attempts: 0, queuedAt: await databaseNow(tx) },
    });
    if (count)
      await logAction(tx, actor, { action: "destination.retry", subjectId: name, details: { count } });
  });
  return getDestination(name);
}

export async function forgetOldDeliveries(): Promise<void> {
  const now = await databaseNow(db());
  const before = new Date(now.getTime() - KEPT_MS);
  await db().alert.deleteMany({ where: { state: { not: "queued" }, queuedAt: { lt: before } } });
  await db().alertMute.deleteMany({ where: { until: { lt: now } } });
}
