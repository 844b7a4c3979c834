export type Outcome = { check: string; at: Date; passed: boolean };

/** An observed incident, before it is stored. */
export type Span = { openedAt: Date; endedAt: Date | null; checks: string[] };

function byInstant(outcomes: readonly Outcome[]): Outcome[][] {
  const instants = new Map<number, Outcome[]>();
  for (const outcome of outcomes) {
    const others = instants.get(outcome.at.getTime());
    if (others) others.push(outcome);
    else instants.set(outcome.at.getTime(), [outcome]);
  }
  return [...instants].sort(([a], [b]) => a - b).map(([, together]) => together);
}

/** The times during which some check of one dataset had failed and not yet passed again. */
export function spansOf(outcomes: readonly Outcome[]): Span[] {
  const spans: Span[] = [];
  const failing = new Set<string>();
  const involved = new Set<string>();
  let openedAt: Date | undefined;
  const record = (from: Date, endedAt: Date | null): void =>
    void spans.push({ openedAt: from, endedAt, checks: [...involved].sort() });

  for (const together of byInstant(outcomes)) {
    // Passes go first, so that a check which both passed and failed at one instant is failing.
    for (const { check, passed } of together) if (passed) failing.delete(check);
    for (const { check, at, passed } of together) {
      if (passed) continue;
      failing.add(check);
      involved.add(check);
      openedAt ??= at;
    }
    if (openedAt && failing.size === 0) {
      record(openedAt, together[0]?.at ?? null);
      openedAt = undefined;
      involved.clear();
    }
  }
  if (openedAt) record(openedAt, null);
  return spans;
}

type Interval = Pick<Span, "openedAt" | "endedAt">;

export function overlap(a: Interval, b: Interval): boolean {
  const opensBeforeEndOf = (one: Interval, other: Interval) => !other.endedAt || one.openedAt < other.endedAt;
  return opensBeforeEndOf(a, b) && opensBeforeEndOf(b, a);
}
