import fc from "fast-check";
import { expect, test } from "vitest";
import { spansOf } from "./spans";

const outcome = (check, at, passed) => ({ check, at: new Date(at), passed });

test("an incident lasts until each failed check has passed again", () => {
  const history = [
    outcome("a", 1, false),
    outcome("b", 2, false),
    outcome("a", 3, true),
    outcome("b", 5, true),
  ];
  expect(spansOf(history)).toMatchObject([
    { openedAt: new Date(1), endedAt: new Date(5), checks: ["a", "b"] },
  ]);
});

test("closing forgets the checks that were failing, so a retired one cannot hold the next incident open", () => {
  const history = [outcome("retired", 1, false), outcome("b", 4, false), outcome("b", 6, true)];
  expect(spansOf(history, [new Date(2), new Date(9)])).toMatchObject([
    { endedAt: new Date(2), closed: true },
    { endedAt: new Date(6), closed: false, checks: ["b"] },
  ]);
});

test("a check that passed and failed at the same instant is failing", () => {
  expect(spansOf([outcome("a", 1, false), outcome("a", 1, true)])).toMatchObject([{ endedAt: null }]);
});

test("a time is inside an incident exactly when some check's latest outcome is a failure", () => {
  const outcomes = fc.array(fc.tuple(fc.constantFrom("a", "b", "c"), fc.nat(12), fc.boolean()), {
    maxLength: 30,
  });
  fc.assert(
    fc.property(outcomes, fc.nat(12), (history, time) => {
      const failing = history.some(
        ([check, at, passed]) =>
          !passed &&
          at <= time &&
          !history.some(([c, later, p]) => c === check && p && later > at && later <= time),
      );
      const around = spansOf(history.map((entry) => outcome(...entry))).filter(
        ({ openedAt, endedAt }) => +openedAt <= time && (!endedAt || +endedAt > time),
      );
      expect(around).toHaveLength(failing ? 1 : 0);
    }),
    { seed: 1, numRuns: 500 },
  );
});
