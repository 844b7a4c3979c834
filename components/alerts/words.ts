import type { Channel, Kind } from "@/lib/client/alerts";

export const CHANNELS: Record<Channel, string> = {
  slack: "Slack",
  teams: "Microsoft Teams",
  email: "E-mail",
  webhook: "Signed webhook",
};

export const KIND_LABELS: Record<Kind, string> = {
  approval_needed: "Approval needed",
  waiting_too_long: "Waiting too long",
  blocked: "Blocked",
  stuck: "Stale, failed or unknown",
  rolled_back: "Rolled back",
  incident: "Live data failing checks",
  late: "Late",
  bypassed: "Bypassed",
  recovered: "Recovered",
};
