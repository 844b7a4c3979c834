import { groupBy } from "@/lib/model/common/group-by";

/** `reporters` holds who reported a failure, or whose failures a pass ends. With none, anyone. */
export type Outcome = { check: string; at: Date; passed: boolean; reporters?: readonly string[] };

/** Whether a later pass of the same check ends a failure. */
function ends({ reporters: speaksFor = [] }: Outcome, { reporters: [reporter] = [] }: Outcome): boolean {
  return reporter === undefined || speaksFor.length === 0 || speaksFor.includes(reporter);
}

/** An observed incident, before it is stored. */
export type Span = {
  openedAt: Date;
  lastFailedAt: Date;
  endedAt: Date | null;
  closed: boolean;
  checks: string[];
};

/**
 * The times during which some check of one dataset had failed and not yet passed again. At each of `closings`
 * a person closed whatever was open, so the checks that were failing then are forgotten.
 */
export function spansOf(outcomes: readonly Outcome[], closings: readonly Date[] = []): Span[] {
  const byInstant = groupBy(outcomes, ({ at }) => at.getTime());
  const closedAt = new Set(closings.map(Number));
  const spans: Span[] = [];
  const failing = new Map<string, Outcome[]>();
  let open: Span | undefined;

  for (const instant of [...new Set([...byInstant.keys(), ...closedAt])].sort((a, b) => a - b)) {
    const together = byInstant.get(instant) ?? [];
    // Passes go first, so that a check which both passed and failed at one instant is failing.
    for (const pass of together.filter(({ passed }) => passed)) {
      const left = failing.get(pass.check)?.filter((failure) => !ends(pass, failure)) ?? [];
      if (left.length > 0) failing.set(pass.check, left);
      else failing.delete(pass.check);
    }
    for (const failure of together.filter(({ passed }) => !passed)) {
      const { check, at, reporters } = failure;
      const ofOthers = failing.get(check)?.filter((other) => other.reporters?.[0] !== reporters?.[0]) ?? [];
      failing.set(check, [...ofOthers, failure]);
      open ??= { openedAt: at, lastFailedAt: at, endedAt: null, closed: false, checks: [] };
      open.lastFailedAt = at;
      if (!open.checks.includes(check)) open.checks.push(check);
    }
    if (open && (failing.size === 0 || closedAt.has(instant))) {
      spans.push({ ...open, endedAt: new Date(instant), closed: failing.size > 0 });
      open = undefined;
      failing.clear();
    }
  }
  return [...spans, ...(open ? [open] : [])].map((span) => ({ ...span, checks: span.checks.toSorted() }));
}

type Interval = Pick<Span, "openedAt" | "endedAt">;

export function overlap(a: Interval, b: Interval): boolean {
  const opensBeforeEndOf = (one: Interval, other: Interval) => !other.endedAt || one.openedAt < other.endedAt;
  return opensBeforeEndOf(a, b) && opensBeforeEndOf(b, a);
}

/**
 * The span that an incident on record has become: the one with its latest failure. So where a late pass splits
 * it, the part that people are still working on keeps its identity.
 */
export function spanOf(
  incident: Interval & { lastFailedAt: Date | null },
  spans: readonly Span[],
): Span | undefined {
  const failedAt = incident.lastFailedAt ?? incident.openedAt;
  return (
    spans.find(({ openedAt, lastFailedAt }) => openedAt <= failedAt && failedAt <= lastFailedAt) ??
    spans.findLast((span) => overlap(incident, span))
  );
}
