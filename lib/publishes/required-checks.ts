import { saveResults } from "@/lib/audits/save-results";
import type { Publish } from "@/lib/generated/prisma/client";
import { definitionAt } from "@/lib/pipelines/pipelines";
import type { Tx } from "@/lib/platform/db";

const TYPE = "required_check";

/** Gives the audit a `missing` result for each required check that no tool has reported, and for no other. */
export async function markMissingChecks(
  tx: Tx,
  { id, auditId, pipelineName, revision }: Publish,
): Promise<void> {
  const { requiredChecks } = await definitionAt(tx, pipelineName, revision);
  if (!auditId || requiredChecks.length === 0) return;
  const reported = await tx.result.findMany({
    where: { audit: { publishId: id, kind: "reported" } },
    select: { table: true, name: true },
  });
  const heard = new Set(reported.flatMap(({ table, name }) => (table ? [name, `${table}.${name}`] : name)));
  await tx.result.deleteMany({ where: { auditId, type: TYPE } });
  await saveResults(
    tx,
    auditId,
    [...new Set(requiredChecks)]
      .filter((name) => !heard.has(name))
      .map((name) => ({
        name,
        table: null,
        type: TYPE,
        status: "missing",
        blocking: true,
        // Or else waiving it would let through a version on which nothing ran.
        counted: false,
        message:
          "The pipeline requires this check, and no tool has reported it. Sending its result clears this.",
      })),
  );
}
