import { VOLUME } from "@/lib/audits/volume";
import type { Publish } from "@/lib/generated/prisma/client";
import type { Tx } from "@/lib/platform/db";

/** Adds to a hold each table that would lose over half of its rows, unless the hold tells of it already. */
export async function withVolumeHold(
  tx: Tx,
  { auditId }: Publish,
  hold: string | null,
): Promise<string | null> {
  const losses = await tx.result.findMany({
    where: { auditId: auditId ?? "", type: VOLUME, status: "warn" },
    select: { message: true },
    orderBy: { id: "asc" },
  });
  const untold = losses.flatMap(({ message }) => (message && !hold?.includes(message) ? message : []));
  return [...(hold ? [hold] : []), ...untold].join(" ") || null;
}
