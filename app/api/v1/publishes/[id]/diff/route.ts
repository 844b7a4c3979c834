import { route } from "@/lib/access/route";
import { DiffView } from "@/lib/model/audits/diffs";
import { PublishId } from "@/lib/model/publishes/requests";
import { retryDiff, showDiff } from "@/lib/publishes/diffs/show";
import { pipelineOfPublish } from "@/lib/publishes/record/records";

export const GET = route(
  {
    summary: "Show how a publish's rows differ from those that were live at its audit",
    role: "viewer",
    token: pipelineOfPublish,
    params: PublishId,
    returns: DiffView,
  },
  ({ params }) => showDiff(params.id),
);

export const POST = route(
  { summary: "Try a failed diff again", role: "approver", params: PublishId, returns: DiffView },
  ({ params }) => retryDiff(params.id),
);
