import type { Actor } from "@/lib/model/access/actor";
import { db } from "@/lib/platform/db/client";

/**
 * The actor's id, and then those of the tokens that it has replaced: the ones that no longer work, and had its name
 * or one of its pipelines. Otherwise nobody could report the recovery from a failure after a token is rotated.
 */
export async function reportersOf(actor: Actor): Promise<string[]> {
  if (actor.kind !== "pipeline_token") return [actor.id];
  const replaced = await db().pipelineToken.findMany({
    where: {
      scope: "pipelines",
      id: { not: actor.id },
      AND: [
        { OR: [{ name: actor.name }, { pipelines: { hasSome: [...actor.pipelines] } }] },
        { OR: [{ revokedAt: { not: null } }, { expiresAt: { lte: new Date() } }] },
      ],
    },
    select: { id: true },
  });
  return [actor.id, ...replaced.map(({ id }) => id)];
}
