import { z } from "zod";
import { storable } from "@/lib/model/common/text";
import { validate } from "@/lib/model/common/validate";
import type { Hook, HookCall, Operation } from "../../store";
import { actionFile } from "./action-file";
import type { Lakefs } from "./api";
import { isStageBranch } from "./names";
import { planOf, RECEIPT_KEY, whyAstray, whyMoved } from "./receipt";

const Text = z.string().max(1000).overwrite(storable);

const Event = z.object({
  event_type: Text,
  repository_id: Text,
  branch_id: Text.default(""),
  /** The commit that is merged, and the name by which it was asked for. */
  source_ref: Text.default(""),
  merge_source: Text.default(""),
  /** The commit that the branch would move to. lakeFS has stored it already. */
  commit_id: Text.default(""),
  committer: Text.default(""),
  commit_metadata: z.record(z.string(), z.string()).default({}),
});
type Event = z.infer<typeof Event>;

/**
 * Anyone can copy an operation's id into a merge, so the commit is judged by its content. lakeFS moves
 * the branch only if it is still at that commit's first parent, which makes this a compare-and-swap.
 */
async function objection(lake: Lakefs, event: Event, operation: Operation): Promise<string | undefined> {
  const plan = await planOf(lake, operation);
  const [head] = (await lake.commitAt(event.commit_id)).parents;
  if (!plan || !head) return "The merge is not the one that Tidegate asked for.";
  return (await whyMoved(lake, plan, head)) ?? whyAstray(lake, plan, head, event.commit_id);
}

export function hookOf(lake: Lakefs, repository: string, secret: string | undefined): Hook {
  return {
    secret,
    file: actionFile,
    read(body): HookCall | null {
      const event = validate(Event, body, "The hook's event");
      if (isStageBranch(event.branch_id)) return null;
      const isOurs = event.repository_id === repository;
      const isMerge = event.event_type === "pre-merge";
      return {
        action: event.event_type.replace(/^pre-/, ""),
        by: event.committer,
        target: isOurs ? event.branch_id : `${event.repository_id}/${event.branch_id}`,
        source: isMerge ? { branch: event.merge_source, version: event.source_ref } : undefined,
        operationId: isMerge ? event.commit_metadata[RECEIPT_KEY] : undefined,
        objection: (operation) => objection(lake, event, operation),
      };
    },
  };
}
