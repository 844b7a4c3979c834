import { logAction } from "@/lib/access/action-log";
import type { Action, Publish } from "@/lib/generated/prisma/client";
import type { Actor } from "@/lib/model/access/actor";
import type { Tx } from "@/lib/platform/db/client";

// A publish's entries in the action log. `verb` is what follows `publish.` in an entry's name.

export function logPublish(
  tx: Tx,
  actor: Actor,
  { id, pipelineName }: Publish,
  verb: string,
  details?: object,
): Promise<void> {
  return logAction(tx, actor, { action: `publish.${verb}`, subjectId: id, pipeline: pipelineName, details });
}

/** Oldest first. */
export const actionsOn = (tx: Tx, { id }: Pick<Publish, "id">): Promise<Action[]> =>
  tx.action.findMany({ where: { subjectType: "publish", subjectId: id }, orderBy: { id: "asc" } });

export function lastAction(tx: Tx, { id }: Publish, ...verbs: string[]): Promise<Action | null> {
  return tx.action.findFirst({
    where: { subjectType: "publish", subjectId: id, action: { in: verbs.map((verb) => `publish.${verb}`) } },
    orderBy: { id: "desc" },
  });
}
