/** What a destination can ask for. Safe in the browser. */
export const KINDS = [
  "approval_needed",
  "waiting_too_long",
  "blocked",
  "stuck",
  "rolled_back",
  "incident",
  "late",
  "bypassed",
  "recovered",
] as const;
export type Kind = (typeof KINDS)[number];
