export const STATES = [
  "writing",
  "auditing",
  "blocked",
  "pending",
  "publishing",
  "published",
  "rolling_back",
  "rolled_back",
  "rejected",
  "stale",
  "abandoned",
  "unknown",
  "failed",
  "would_pass",
  "would_block",
] as const;
export type State = (typeof STATES)[number];

/** The life of a publish. Nothing changes its state except through a row of this table. */
export const TRANSITIONS = {
  submit: { from: ["writing"], to: "auditing" },
  reaudit: { from: ["blocked", "stale", "pending", "failed"], to: "auditing" },
  /** The results stand, but something that the gate weighs with them has changed. */
  reconsider: { from: ["blocked", "pending"], to: "auditing" },

  block: { from: ["auditing", "publishing"], to: "blocked" },
  await_approval: { from: ["auditing", "publishing"], to: "pending" },
  auto_approve: { from: ["auditing"], to: "publishing" },
  approve: { from: ["pending"], to: "publishing" },

  reject: { from: ["auditing", "blocked", "pending", "stale"], to: "rejected" },
  abandon: { from: ["writing", "auditing", "blocked", "pending", "stale"], to: "abandoned" },
  overtake: { from: ["auditing", "pending", "publishing"], to: "stale" },

  go_live: { from: ["publishing"], to: "published" },
  fail: { from: ["publishing"], to: "failed" },
  roll_back: { from: ["published"], to: "rolling_back" },
  finish_rollback: { from: ["rolling_back"], to: "rolled_back" },
  refuse_rollback: { from: ["rolling_back"], to: "published" },

  lose_track: { from: ["publishing", "rolling_back"], to: "unknown" },
  resume_publish: { from: ["unknown"], to: "publishing" },
  resume_rollback: { from: ["unknown"], to: "rolling_back" },

  pass_dry_run: { from: ["auditing"], to: "would_pass" },
  block_dry_run: { from: ["auditing"], to: "would_block" },
} as const satisfies Record<string, { from: readonly State[]; to: State }>;
export type Transition = keyof typeof TRANSITIONS;

/** All that can happen to a dry run. Its verdict is final, so nothing that waits for a person ever holds one. */
export const OF_DRY_RUNS: readonly Transition[] = ["submit", "abandon", "pass_dry_run", "block_dry_run"];

/** How long a dry run's version can be queried after its verdict. */
export const DRY_RUN_KEPT = "1h";

export function nextState(state: State, transition: Transition): State | undefined {
  const { from, to } = TRANSITIONS[transition];
  return (from as readonly State[]).includes(state) ? to : undefined;
}

export function allows(state: State, transition: Transition): boolean {
  return nextState(state, transition) !== undefined;
}

/** A key with an attempt in one of these states is taken: its work is under way, or may be live. */
export const KEY_TAKEN: readonly State[] = [
  "writing",
  "auditing",
  "pending",
  "publishing",
  "published",
  "rolling_back",
  "unknown",
];

/** It waits for its pipeline, for a person or for Tidegate. */
export const OPEN: readonly State[] = [...TRANSITIONS.abandon.from, "publishing", "rolling_back", "unknown"];

/** Tidegate is working on it, and will move it on with no one's help. */
export const IN_PROGRESS: readonly State[] = ["auditing", "publishing", "rolling_back"];

export const TAKES_RESULTS: readonly State[] = ["writing", "auditing", "blocked", "pending", "stale"];
