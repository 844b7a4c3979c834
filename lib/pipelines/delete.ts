import { logAction } from "@/lib/access/action-log";
import type { Actor } from "@/lib/model/access/actor";
import { conflict } from "@/lib/model/common/errors";
import type { PipelineView } from "@/lib/model/pipelines/pipeline";
import { lockName, transaction } from "@/lib/platform/db/client";
import { getPipeline } from "./read";

/** Publishes are the record of what reached production, so a pipeline that has any is kept. */
export async function deletePipeline(actor: Actor, name: string): Promise<PipelineView> {
  const view = await getPipeline(name);
  await transaction(async (tx) => {
    await lockName(tx, "pipeline", name);
    // The row lock waits for a publish that is being opened, which the cascade would otherwise take along.
    const found = await tx.$executeRaw`SELECT FROM pipelines WHERE name = ${name} FOR UPDATE`;
    if (found === 0) return;
    if (await tx.publish.count({ where: { pipelineName: name, dryRun: false } })) {
      throw conflict(
        "pipeline_in_use",
        `Cannot delete \`${name}\`: it has publishes, and their record is kept. To take its tables out of the gate, eject them.`,
      );
    }
    if (await tx.publish.count({ where: { pipelineName: name, removedAt: null } })) {
      throw conflict(
        "pipeline_in_use",
        `Cannot delete \`${name}\` yet: the branch of a dry run is still in its store. Try again once it is cleaned up.`,
      );
    }
    await tx.pipeline.delete({ where: { name } });
    // Otherwise its tokens would write to whichever pipeline next took the name.
    await tx.$executeRaw`UPDATE pipeline_tokens SET pipelines = array_remove(pipelines, ${name}) WHERE ${name} = ANY(pipelines)`;
    const details = { revision: view.revision };
    await logAction(tx, actor, { action: "pipeline.delete", subjectId: name, details });
  });
  return view;
}
