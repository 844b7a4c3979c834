import type { Incident } from "@/lib/generated/prisma/client";
import { SYSTEM } from "@/lib/model/access/actor";
import type { Tx } from "@/lib/platform/db/client";

// A late result can join two observed incidents, split one, or show that one was a duplicate. What people
// entered must outlast all three.

export async function mergeIncident(tx: Tx, part: Incident, whole: Incident): Promise<void> {
  await tx.incidentEntry.updateMany({ where: { incidentId: part.id }, data: { incidentId: whole.id } });
  await tx.incident.delete({ where: { id: part.id } });
  await tx.incident.update({
    where: { id: whole.id },
    data: { formerIds: { push: [part.id, ...part.formerIds] } },
  });
}

/** After a split, gives what was entered before `reopenedAt` to the earlier part that it was about. */
export async function handBackEntries(
  tx: Tx,
  incident: Incident,
  reopenedAt: Date,
  earlierParts: readonly Incident[],
): Promise<void> {
  for (const part of earlierParts.toReversed()) {
    await tx.incidentEntry.updateMany({
      where: { incidentId: incident.id, at: { gte: part.openedAt, lt: reopenedAt } },
      data: { incidentId: part.id },
    });
  }
}

/** Its failures are now on record under `heirSubject`, or else in a publish. */
export async function withdrawIncident(tx: Tx, incident: Incident, heirSubject: string): Promise<void> {
  const { id, openedAt } = incident;
  const heir = await tx.incident.findFirst({
    where: {
      kind: "observed",
      subject: heirSubject,
      OR: [{ endedAt: null }, { endedAt: { gte: openedAt } }],
    },
    orderBy: { openedAt: "asc" },
  });
  if (heir) return mergeIncident(tx, incident, heir);
  const { count } = await tx.incident.deleteMany({ where: { id, entries: { none: {} } } });
  if (count > 0 || incident.closed) return;
  const text = "Its failure turned out to be on record in a tool's own file, so it is not counted here.";
  const note = { kind: "note", at: new Date(), actorId: SYSTEM.id, actorName: SYSTEM.name, text } as const;
  await tx.incident.update({
    where: { id },
    data: { endedAt: openedAt, closed: true, entries: { create: note } },
  });
}
