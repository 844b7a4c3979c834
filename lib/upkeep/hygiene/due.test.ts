import fc from "fast-check";
import { expect, test } from "vitest";
import { Retention } from "@/lib/model/pipelines/retention";
import { STATES } from "@/lib/model/publishes/states";
import { dueForRelease, type Kept, passedLimit } from "./due";

const NOW = new Date("2026-03-27T00:00:00Z");
const hoursAgo = (hours: number) => new Date(+NOW - hours * 3_600_000);

function kept(id: number, hours: number, rest: Partial<Kept> = {}): Kept {
  const at = hoursAgo(hours);
  const live = { state: "published", liveSeq: BigInt(id), stateAt: at, publishedAt: at } as const;
  const retention = Retention.parse({ versions: 4, rollbacks: 1 });
  return { id: String(id), pipeline: "p", tables: ["a"], retention, isPinned: false, ...live, ...rest };
}
const due = (all: Kept[]) => dueForRelease(all, NOW).map(({ id }) => Number(id));

test("versions go by count and by age, and attempts that never went live are counted apart", () => {
  expect(due([1, 2, 3, 4, 5, 6].map((id) => kept(id, 1)))).toEqual([2, 1]);
  expect(due([1, 2, 3, 4].map((id) => kept(id, 169)))).toEqual([2, 1]);
  const rejected = [4, 5, 6, 7, 8].map((id) => kept(id, 9 - id, { state: "rejected", liveSeq: null }));
  expect(due([kept(1, 9), kept(2, 9), kept(3, 9), ...rejected])).toEqual([4]);
});

test.each([
  ["writing", 23, undefined],
  ["writing", 25, "24h"],
  ["blocked", 25, undefined],
  ["blocked", 169, "7d"],
  ["pending", 169, "7d"],
  ["stale", 169, "7d"],
  ["unknown", 9999, undefined],
  ["publishing", 9999, undefined],
] as const)("a publish that has been %s for %i hours has passed the limit %s", (state, hours, limit) => {
  expect(passedLimit(kept(1, hours, { state }), NOW)).toBe(limit);
});

test("whatever the history, every table keeps its promised rollbacks, and nothing undecided goes", () => {
  const publish = fc.record({
    hours: fc.nat(400),
    tables: fc.subarray(["a", "b", "c"], { minLength: 1 }),
    state: fc.oneof(fc.constant("published" as const), fc.constantFrom(...STATES)),
    isPinned: fc.nat(9).map((n) => n === 0),
  });
  const settings = fc.record({
    versions: fc.integer({ min: 1, max: 5 }),
    rollbacks: fc.integer({ min: 1, max: 3 }),
  });
  const property = fc.property(
    fc.array(publish, { maxLength: 30, size: "max" }),
    settings,
    (history, given) => {
      const retention = Retention.parse(given);
      const all = history.map(({ hours, ...rest }, id) =>
        kept(id, hours, {
          ...rest,
          retention,
          ...(!/^(published|rolling_back)$/.test(rest.state) && { liveSeq: null }),
        }),
      );
      const released = dueForRelease(all, NOW);
      for (const table of ["a", "b", "c"]) {
        const chain = all.filter(({ liveSeq, tables }) => liveSeq !== null && tables.includes(table));
        for (const needed of chain.slice(-retention.rollbacks - 1)) expect(released).not.toContain(needed);
      }
      for (const { state, isPinned } of released) {
        expect(state).toMatch(/^(published|rejected|abandoned|failed|rolled_back)$/);
        expect(isPinned).toBe(false);
      }
    },
  );
  fc.assert(property, { seed: 20260327, numRuns: 300 });
});
