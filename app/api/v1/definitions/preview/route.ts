import { route } from "@/lib/access/route";
import { previewDraft } from "@/lib/pipelines/draft";
import { Draft, DraftPreview } from "@/lib/pipelines/edit-views";

export const POST = route(
  {
    summary: "Check a definition in YAML, and show what saving it would do",
    role: "admin",
    body: Draft,
    returns: DraftPreview,
  },
  ({ body }) => previewDraft(body),
);
