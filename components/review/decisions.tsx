"use client";

import { Check, RefreshCw, Undo2 } from "lucide-react";
import { useState } from "react";
import { Button } from "@/components/ui/button";
import { SkipDialog } from "@/components/watermarks/skip-dialog";
import { useHasRole, useMayOverride, useMe } from "@/lib/client/me";
import type { PublishView } from "@/lib/client/publishes";
import { ApproveDialog } from "./approve-dialog";
import { whyNotApprover } from "./approvers";
import { CancelAuditDialog, ReauditDialog, RejectDialog, RollbackDialog } from "./decision-dialogs";
import type { EvidencePin } from "./evidence-pin";
import { ResolveDialog } from "./resolve-dialog";

type Action = PublishView["actions"][number];

/** The buttons that the publish's state allows. An open dialog outlives its button, so it can say what happened. */
export function Decisions({ publish, pin }: { publish: PublishView; pin: EvidencePin }) {
  const [open, setOpen] = useState<Action | "resolve">();
  const isAdmin = useHasRole("admin");
  const obstacle = whyNotApprover(publish, useMe().data?.id);
  const mayOverride = useMayOverride(publish.pipeline).may;
  if (!useHasRole("approver")) return null;
  const allows = (action: Action) => publish.actions.includes(action);
  const dialog = { publish, onClose: () => setOpen(undefined) };
  return (
    <div className="flex flex-wrap gap-2 empty:hidden max-sm:w-full max-sm:*:grow">
      {allows("cancel_audit") && <Button onClick={() => setOpen("cancel_audit")}>Cancel audit</Button>}
      {allows("reaudit") && (
        <Button icon={RefreshCw} onClick={() => setOpen("reaudit")}>
          Audit again
        </Button>
      )}
      {publish.state === "unknown" && isAdmin && <Button onClick={() => setOpen("resolve")}>Resolve</Button>}
      {allows("skip") && mayOverride && <Button onClick={() => setOpen("skip")}>Skip</Button>}
      {allows("reject") && <Button onClick={() => setOpen("reject")}>Reject</Button>}
      {allows("rollback") && mayOverride && (
        <Button icon={Undo2} onClick={() => setOpen("rollback")}>
          Roll back
        </Button>
      )}
      {allows("approve") && (
        <Button
          variant="success"
          icon={Check}
          disabled={pin.changes !== null || obstacle !== undefined}
          onClick={() => setOpen("approve")}
        >
          Approve
        </Button>
      )}
      {open === "approve" && <ApproveDialog {...dialog} pin={pin} />}
      {open === "resolve" && <ResolveDialog {...dialog} />}
      {open === "skip" && <SkipDialog {...dialog} />}
      {open === "reject" && <RejectDialog {...dialog} />}
      {open === "rollback" && <RollbackDialog {...dialog} />}
      {open === "cancel_audit" && <CancelAuditDialog {...dialog} />}
      {open === "reaudit" && <ReauditDialog {...dialog} />}
    </div>
  );
}
