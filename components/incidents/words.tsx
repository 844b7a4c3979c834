import { CircleCheck, CircleOff, Eye, Siren } from "lucide-react";
import { Badge } from "@/components/ui/badge";
import type { IncidentView } from "@/lib/client/incidents";

export function titleOf({ kind, cause, pipeline, dataset }: IncidentView): string {
  if (kind === "bypass") return `${dataset ?? pipeline} was changed outside the gate`;
  if (kind === "observed") return `${dataset ?? pipeline} failed its checks`;
  if (cause === "blocked") return `${pipeline} was blocked`;
  return cause === "rolled_back" ? `${pipeline} was rolled back` : `${pipeline} failed a check in production`;
}

const LOOKS = {
  open: { label: "Open", tone: "danger", Icon: Siren },
  acknowledged: { label: "Acknowledged", tone: "warning", Icon: Eye },
  ended: { label: "Ended", tone: "success", Icon: CircleCheck },
  closed: { label: "Closed", tone: "neutral", Icon: CircleOff },
} as const;

export function IncidentBadge({ incident: { state, acknowledgedAt } }: { incident: IncidentView }) {
  const { label, tone, Icon } = LOOKS[state === "open" && acknowledgedAt ? "acknowledged" : state];
  return (
    <Badge tone={tone} icon={Icon}>
      {label}
    </Badge>
  );
}

/** How long it waited for someone to acknowledge it. */
export function secondsToAcknowledge({ openedAt, acknowledgedAt }: IncidentView): number | null {
  return acknowledgedAt ? Math.max(Date.parse(acknowledgedAt) - Date.parse(openedAt), 0) / 1000 : null;
}
