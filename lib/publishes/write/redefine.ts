import type { Publish } from "@/lib/generated/prisma/client";
import type { Actor } from "@/lib/model/access/actor";
import { conflict, invalid } from "@/lib/model/common/errors";
import { plural } from "@/lib/model/common/text";
import type { Definition } from "@/lib/model/pipelines/definition";
import { isSameScope, scopeOf } from "@/lib/model/pipelines/table-id";
import { OPEN } from "@/lib/model/publishes/states";
import { definitionOf, saveDefinition } from "@/lib/pipelines/pipelines";
import { refuseIfOvertaken } from "@/lib/pipelines/revisions";
import type { Marker } from "@/lib/pipelines/sensitivity";
import { lockName, type Tx, transaction } from "@/lib/platform/db/client";
import { startAudit } from "../gate/evaluate";
import { withFindings } from "../gate/unusual";
import { lockTarget } from "../record/records";
import { transition } from "../record/transition";
import { refuseChangedMeaning } from "./changed-meaning";
import { eraseNewlyMarked } from "./erase";
import { blockUnshared } from "./unshare";

export async function auditAfterRedefinition(tx: Tx, actor: Actor, publish: Publish): Promise<void> {
  const note = "The definition changed.";
  // The new audit decides afresh on findings, so a hold of theirs would not keep it waiting.
  const hold = withFindings(publish.hold, []) ?? "The definition changed after it was submitted.";
  await tx.publish.update({ where: { id: publish.id }, data: { hold } });
  const isPending = publish.state === "pending";
  await startAudit(tx, isPending ? await transition(tx, actor, publish, "reaudit", { note }) : publish);
}

/**
 * Saves a definition, and audits again whatever waits under the old one. What waited for a person
 * still does, so that loosening a policy never releases a publish by itself.
 */
export async function applyDefinition(
  actor: Actor,
  pipelineName: string,
  definition: Definition,
  basedOn?: number,
): Promise<void> {
  if (definition.name !== pipelineName) {
    throw invalid(`name: the body says \`${definition.name}\`, but the path says \`${pipelineName}\`.`);
  }
  await transaction(async (tx) => {
    await lockName(tx, "pipeline", pipelineName);
    const earlier = await tx.pipeline.findUnique({ where: { name: pipelineName } });
    if (basedOn !== undefined) await refuseIfOvertaken(tx, definition, earlier, basedOn);
    if (earlier?.storeName && earlier.target) {
      await lockTarget(tx, { ...scopeOf(earlier), storeName: earlier.storeName });
    }
    const undecided = await tx.publish.findMany({
      where: { pipelineName, dryRun: false, state: { in: [...OPEN] } },
    });
    if (
      undecided.some((publish) => publish.storeName !== definition.store || !isSameScope(publish, definition))
    ) {
      const count = plural(undecided.length, "open attempt");
      throw conflict(
        "pipeline_busy",
        `Cannot change the store, target or schemas of \`${pipelineName}\` while it has ${count}. Reject or abandon them first.`,
      );
    }
    if (earlier?.storeName) refuseChangedMeaning(definitionOf(earlier), definition);
    if (!(await saveDefinition(tx, actor, definition, earlier))) return;

    for (const publish of undecided.filter(({ state }) => state === "pending" || state === "auditing")) {
      await auditAfterRedefinition(tx, actor, publish);
    }
    await eraseNewlyMarked(tx, definition, earlier?.definition as Marker | undefined);
  });
  await blockUnshared(pipelineName);
}
