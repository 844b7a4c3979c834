import { CircleCheck, Clock, OctagonAlert, TriangleAlert } from "lucide-react";
import { NodeLink } from "@/components/lineage/node-link";
import { LookBadge } from "@/components/ui/status-badge";
import type { IngestedEvent } from "@/lib/client/ingest";

const LOOKS = {
  projected: { tone: "success", icon: CircleCheck, label: "Projected" },
  doubted: { tone: "warning", icon: TriangleAlert, label: "With doubts" },
  waiting: { tone: "neutral", icon: Clock, label: "Waiting" },
  set_aside: { tone: "danger", icon: OctagonAlert, label: "Set aside" },
} as const;

export function EventStatus({ event: { status, doubts } }: { event: IngestedEvent }) {
  return <LookBadge {...LOOKS[status === "projected" && doubts.length > 0 ? "doubted" : status]} />;
}

/** A link only once there is something to link to. */
export function EventSubject({ event: { subject, status } }: { event: IngestedEvent }) {
  if (subject && status === "projected") return <NodeLink node={subject} />;
  return <span className="wrap-anywhere font-medium">{subject?.name ?? "Unreadable event"}</span>;
}

export const kindOf = ({ eventType, subject }: IngestedEvent): string =>
  eventType ?? (subject?.type === "dataset" ? "Dataset event" : "Job event");
