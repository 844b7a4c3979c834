import { FlaskConical } from "lucide-react";
import { PublishList } from "@/components/approvals/publish-list";
import { EmptyState } from "@/components/ui/empty-state";

export function DryRuns({ pipeline }: { pipeline: string }) {
  return (
    <PublishList
      filter={{ pipeline, dryRun: true, order: "newest", limit: 25 }}
      empty={
        <EmptyState
          icon={FlaskConical}
          title="No dry runs yet"
          command={`tidegate run ${pipeline} --dry-run --key KEY -- COMMAND`}
        >
          A dry run is audited and never published. Use one to try a change, such as a pull request.
        </EmptyState>
      }
    />
  );
}
