import { route } from "@/lib/access/route";
import { Draft, DraftPreview } from "@/lib/model/pipelines/editing";
import { previewDraft } from "@/lib/pipelines/draft";

export const POST = route(
  {
    summary: "Check a definition in YAML, and show what saving it would do",
    role: "admin",
    body: Draft,
    returns: DraftPreview,
  },
  ({ body }) => previewDraft(body),
);
