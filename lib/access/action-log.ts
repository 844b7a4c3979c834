import type { Actor } from "@/lib/model/access/actor";
import { json, type Tx } from "@/lib/platform/db/client";

export type LoggedAction = {
  /** `subject.verb`, such as `publish.approve` or `store.save`. */
  action: `${string}.${string}`;
  subjectId: string;
  /** Needed only where the subject is not the pipeline itself. */
  pipeline?: string;
  details?: object;
};

/** Call this in the transaction that makes the change, so that neither exists without the other. */
export async function logAction(tx: Tx, actor: Actor, entry: LoggedAction): Promise<void> {
  const subjectType = entry.action.slice(0, entry.action.indexOf("."));
  await tx.action.create({
    data: {
      pipeline: subjectType === "pipeline" ? entry.subjectId : undefined,
      ...entry,
      actorId: actor.id,
      actorName: actor.name,
      token: actor.kind === "user" ? actor.token : undefined,
      subjectType,
      details: json(entry.details ?? {}),
    },
  });
}
