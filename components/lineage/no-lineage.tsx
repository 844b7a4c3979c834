import { Waypoints } from "lucide-react";
import { Card } from "@/components/ui/card";
import { EmptyState } from "@/components/ui/empty-state";

const EXAMPLE = {
  eventType: "COMPLETE",
  run: { runId: "first" },
  job: { namespace: "example", name: "load_orders" },
  inputs: [{ namespace: "example", name: "raw_orders" }],
  outputs: [{ namespace: "example", name: "orders" }],
};

export function NoLineage() {
  const command = [
    `curl ${window.location.origin}/api/v1/lineage`,
    `-H "Authorization: Bearer $TIDEGATE_TOKEN"`,
    `-d '${JSON.stringify(EXAMPLE)}'`,
  ].join(" \\\n  ");
  return (
    <Card>
      <EmptyState icon={Waypoints} title="No lineage yet" command={command}>
        Point an OpenLineage client at this server, with a token from Settings, or send a first event
        yourself. A gated pipeline shows here once it has submitted a publish.
      </EmptyState>
    </Card>
  );
}
