export const ROLES = ["viewer", "approver", "admin"] as const;
export type Role = (typeof ROLES)[number];

export const MIN_PASSWORD_LENGTH = 12;

/** Who is acting. `id` is stable and unique across kinds; `name` is what the action log shows. */
export type Actor =
  // `token` is the name of the personal token with which a user acts.
  | { kind: "user"; id: string; name: string; role: Role; token?: string }
  | { kind: "admin_token"; id: string; name: string; role: Role }
  | { kind: "pipeline_token"; id: string; name: string; pipelines: readonly string[]; dryRunsOnly?: boolean }
  | { kind: "metrics_token" | "system"; id: string; name: string };

export const SYSTEM: Actor = { kind: "system", id: "system", name: "Tidegate" };

export function hasRole(actor: Actor, role: Role): boolean {
  return "role" in actor && ROLES.indexOf(actor.role) >= ROLES.indexOf(role);
}
