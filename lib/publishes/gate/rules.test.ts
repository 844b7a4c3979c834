import fc from "fast-check";
import { expect, test } from "vitest";
import { STATUSES } from "@/lib/model/audits/results";
import { evidenceOf, gate } from "./rules";

const SEEDED = { seed: 20_260_327, numRuns: 1000 };
const now = new Date("2026-03-27T12:00:00Z");

const name = fc.constantFrom("a", "b", "c");
const table = fc.constantFrom("orders", null);
const result = fc.record({
  table,
  name,
  status: fc.constantFrom("pass", "pass", "pass", ...STATUSES),
  blocking: fc.boolean(),
  counted: fc.boolean(),
  waivable: fc.boolean(),
  failedRows: fc.option(fc.bigInt(0n, 3n)),
});
const waiver = fc.record({
  table,
  check: name,
  expiresAt: fc.constantFrom(-1, 0, 1).map((ms) => new Date(+now + ms)),
});
const input = fc.record({
  approval: fc.constantFrom("manual", "auto"),
  hold: fc.option(fc.constant("rolled back"), { freq: 2 }),
  results: fc.array(result, { maxLength: 4 }),
  waivers: fc.array(waiver, { maxLength: 6 }),
  approvals: fc.nat(2),
  now: fc.constant(now),
});

test.each(["fail", "error", "skipped", "missing"])(
  "a blocking %s blocks, whatever else is true",
  (status) => {
    fc.assert(
      fc.property(input, result, (given, extra) => {
        const results = [...given.results, { ...extra, name: "never waived", blocking: true, status }];
        expect(gate({ ...given, results }).kind).toBe("blocked");
      }),
      SEEDED,
    );
  },
);

test("the gate opens with no person only under automatic approval, with no hold and no failure", () => {
  fc.assert(
    fc.property(input, (given) => {
      const isClean = given.results.every(
        ({ blocking, status }) => !blocking || ["pass", "warn"].includes(status),
      );
      const expected =
        given.approval === "auto" && !given.hold && isClean && given.results.some(({ counted }) => counted);
      expect(gate({ ...given, approvals: 0 }).kind === "open").toBe(expected);
    }),
    SEEDED,
  );
});

test("a waiver counts for its own table and check, until it expires, if the result can be waived", () => {
  fc.assert(
    fc.property(result, waiver, (one, given) => {
      const results = [{ ...one, blocking: true, counted: true, status: "fail" }];
      const applies =
        one.waivable && given.table === one.table && given.check === one.name && given.expiresAt > now;
      const verdict = gate({ approval: "auto", hold: null, results, waivers: [given], approvals: 0, now });
      expect(verdict.kind).toBe(applies ? "needs_person" : "blocked");
    }),
    SEEDED,
  );
});

test("evidence ignores the order of results, and changes with anything that was vouched for", () => {
  const subject = { version: "v1", base: 4n, revision: 2 };
  fc.assert(
    fc.property(input, result, waiver, ({ results, waivers }, extra, another) => {
      const evidence = evidenceOf(subject, results, waivers);
      expect(evidenceOf(subject, results.toReversed(), waivers.toReversed())).toBe(evidence);
      expect([
        evidenceOf({ ...subject, version: "v2" }, results, waivers),
        evidenceOf({ ...subject, base: 5n }, results, waivers),
        evidenceOf({ ...subject, revision: 3 }, results, waivers),
        evidenceOf(subject, [...results, { ...extra, blocking: true }], waivers),
        evidenceOf(subject, results, [...waivers, another]),
      ]).not.toContain(evidence);
    }),
    { ...SEEDED, numRuns: 200 },
  );
});
