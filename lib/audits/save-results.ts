import { json, type Tx } from "@/lib/platform/db";
import type { NewResult } from "./results";

export async function saveResults(tx: Tx, auditId: string, results: readonly NewResult[]): Promise<void> {
  await tx.result.createMany({
    data: results.map(({ sample, anomaly, reads, value, ...result }) => ({
      ...result,
      auditId,
      value: Number.isFinite(value) ? value : null,
      sample: sample && json(sample),
      anomaly: anomaly && json(anomaly),
      reads: reads?.length ? json(reads) : undefined,
    })),
  });
}
