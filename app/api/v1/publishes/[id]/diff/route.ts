import { route } from "@/lib/access/route";
import { retryDiff, showDiff } from "@/lib/diffs/show";
import { DiffView } from "@/lib/diffs/views";
import { pipelineOfPublish } from "@/lib/publishes/records";
import { PublishId } from "@/lib/publishes/requests";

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
