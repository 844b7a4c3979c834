import { type AuditSubject, changeOf } from "@/lib/audits/audit-version";
import type { Publish } from "@/lib/generated/prisma/client";
import { SYSTEM } from "@/lib/model/access/actor";
import { db } from "@/lib/platform/db/client";
import type { Opaque } from "@/lib/stores/store";
import { subjectOf, withPublish } from "../record/records";
import { transition } from "../record/transition";

// Only the store can tell whether two deltas touch the same rows. It refuses the later one in any
// case: asking beforehand just tells people sooner.

export async function whyOverlapped(publish: Publish, subject: AuditSubject): Promise<string | undefined> {
  const change = changeOf(subject);
  if (change.tables.every(({ load }) => load === "swap")) return undefined;
  return subject.store.deltas?.overlap(change, publish.storeBase as Opaque).catch(() => undefined);
}

/** The job that looks at a waiting delta after another has gone into its table. */
export async function markOverlapped({ publishId }: { publishId: string }): Promise<void> {
  const publish = await db().publish.findUnique({ where: { id: publishId, state: "pending" } });
  const reason = publish && (await whyOverlapped(publish, await subjectOf(publish)));
  if (!reason) return;
  await withPublish(publishId, async (tx, latest) => {
    if (latest.state === "pending" && latest.auditId === publish.auditId) {
      await transition(tx, SYSTEM, latest, "overtake", { reason });
    }
  });
}
