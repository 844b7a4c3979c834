import fc from "fast-check";
import { expect, test } from "vitest";
import { upstreamFirst } from "./order";

const NAMES = ["a", "b", "c", "d", "e", "f"];
const edges = fc.array(fc.tuple(fc.constantFrom(...NAMES), fc.constantFrom(...NAMES)));
const needsOf = (names: string[], pairs: string[][]) =>
  new Map(
    names.map((name) => [name, new Set(pairs.flatMap(([from, to]) => (to === name ? (from ?? []) : [])))]),
  );

test("each name comes once, cycles or not, and with no cycle after all that it needs", () => {
  fc.assert(
    fc.property(fc.shuffledSubarray(NAMES, { minLength: NAMES.length }), edges, (names, pairs) => {
      expect(upstreamFirst(needsOf(names, pairs)).sort()).toEqual(NAMES);
      const acyclic = pairs.filter(([from, to]) => from < to);
      const order = upstreamFirst(needsOf(names, acyclic));
      for (const [from, to] of acyclic) expect(order.indexOf(from)).toBeLessThan(order.indexOf(to));
    }),
    { seed: 1 },
  );
});
