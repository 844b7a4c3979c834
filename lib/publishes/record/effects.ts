import type { Publish } from "@/lib/generated/prisma/client";
import { logPublishEvent } from "@/lib/lineage/log/own-events";
import type { Actor } from "@/lib/model/access/actor";
import type { Transition } from "@/lib/model/publishes/states";
import type { Tx } from "@/lib/platform/db/client";
import { alertTransition } from "@/lib/reliability/alerts/publishes";
import { endReplacedBypasses } from "@/lib/reliability/incidents/bypass";
import { trackGatedIncident } from "@/lib/reliability/incidents/gated";
import { diffAfterVerdict } from "../diffs/schedule";
import { settleWatermarks } from "../watermarks/move";
import { scheduleAfterPublish } from "./jobs";

/** `publish` is as the transition left it. */
export type PublishEvent = { publish: Publish; transition: Transition; actor: Actor; at: Date };

const EFFECTS: ((tx: Tx, event: PublishEvent) => Promise<unknown>)[] = [
  settleWatermarks,
  (tx, { publish }) => logPublishEvent(tx, publish),
  (tx, { publish, transition, at }) => trackGatedIncident(tx, publish, transition, at),
  async (tx, { publish, transition }) => transition === "go_live" && endReplacedBypasses(tx, publish),
  (tx, { publish, transition }) => diffAfterVerdict(tx, publish.id, transition),
  async (tx, { publish, transition }) => transition === "go_live" && scheduleAfterPublish(tx, publish),
  // Last, since an alert tells of the incidents that the others open and end.
  (tx, { publish, transition, at }) => alertTransition(tx, publish, transition, at),
];

/** What other features do about a transition. It commits with the transition, or not at all. */
export async function runEffects(tx: Tx, event: PublishEvent): Promise<void> {
  // The diff is part of a dry run's own record. No other feature hears of one.
  if (event.publish.dryRun) return diffAfterVerdict(tx, event.publish.id, event.transition);
  for (const effect of EFFECTS) await effect(tx, event);
}
