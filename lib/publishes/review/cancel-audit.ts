import { stoppedAudit } from "@/lib/audits/audit-version";
import { saveResults } from "@/lib/audits/save-results";
import type { Actor } from "@/lib/model/access/actor";
import { conflict } from "@/lib/model/common/errors";
import { concludeAudit } from "../gate/evaluate";
import { withPublish } from "../record/records";
import { isRepeat } from "../record/transition";

/** Blocks the publish at once. Whichever worker runs the audit sees that, and stops its queries. */
export function cancelAudit(actor: Actor, id: string): Promise<void> {
  return withPublish(id, async (tx, publish) => {
    const { state, auditId } = publish;
    if (state === "blocked" && (await isRepeat(tx, actor, publish, "block"))) return;
    if (state !== "auditing" || !auditId) {
      throw conflict(
        "wrong_state",
        `This publish is ${state.replace("_", " ")}, so it has no audit to cancel.`,
      );
    }
    const reason = `${actor.name} cancelled the audit.`;
    await saveResults(tx, auditId, [stoppedAudit(`${reason} Audit it again to get a verdict.`)]);
    await concludeAudit(tx, publish, { stopped: { actor, reason } });
  });
}
