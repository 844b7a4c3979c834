import { Ban, CircleCheck, Hourglass, Mail } from "lucide-react";
import { LookBadge } from "@/components/ui/status-badge";

const LOOKS = {
  active: { tone: "success", icon: CircleCheck, label: "Active" },
  invited: { tone: "accent", icon: Mail, label: "Invited" },
  expired: { tone: "warning", icon: Hourglass, label: "Expired" },
  deactivated: { tone: "neutral", icon: Ban, label: "Deactivated" },
  revoked: { tone: "neutral", icon: Ban, label: "Revoked" },
} as const;

/** The state of a user or a token. */
export function AccessBadge({ state }: { state: keyof typeof LOOKS }) {
  return <LookBadge {...LOOKS[state]} />;
}
