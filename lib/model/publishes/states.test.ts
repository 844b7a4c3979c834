import fc from "fast-check";
import { expect, test } from "vitest";
import { allows, nextState, STATES, TRANSITIONS } from "./states";

const NAMES = Object.keys(TRANSITIONS);

/** The states that a publish passes through when each choice picks one of the allowed transitions. */
function walk(choices) {
  const path = ["writing"];
  for (const choice of choices) {
    const state = path.at(-1);
    // An unknown operation resumes as what it was, which the state alone does not record.
    const options = NAMES.filter(
      (name) => allows(state, name) && (state !== "unknown" || nextState(state, name) === path.at(-2)),
    );
    if (options.length === 0) break;
    path.push(nextState(state, options[choice % options.length]));
  }
  return path;
}

const walks = fc.array(fc.nat(), { minLength: 5, maxLength: 40 }).map(walk);
const SEEDED = { seed: 7, numRuns: 3000 };

test("nothing goes live unless its latest audit cleared it", () => {
  fc.assert(
    fc.property(walks, (path) => {
      const live = path.indexOf("published");
      if (live < 0) return;
      const sinceAudit = path.slice(path.lastIndexOf("auditing", live), live);
      expect(sinceAudit[0]).toBe("auditing");
      expect(
        sinceAudit.filter((state) => !["auditing", "pending", "publishing", "unknown"].includes(state)),
      ).toEqual([]);
    }),
    SEEDED,
  );
});

test("a publish is written once, and published at most once", () => {
  fc.assert(
    fc.property(walks, (path) => {
      expect(path.lastIndexOf("writing")).toBe(0);
      if (path.includes("published"))
        expect(path.lastIndexOf("publishing")).toBeLessThan(path.indexOf("published"));
    }),
    SEEDED,
  );
});

test("every state can be reached, and only five are final", () => {
  expect(new Set(fc.sample(walks, SEEDED).flat())).toEqual(new Set(STATES));
  expect(STATES.filter((state) => !NAMES.some((name) => allows(state, name)))).toEqual([
    "rolled_back",
    "rejected",
    "abandoned",
    "would_pass",
    "would_block",
  ]);
});
