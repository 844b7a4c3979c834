import fc from "fast-check";
import { expect, test } from "vitest";
import { commonAncestor } from "./ancestor";

const Step = fc.constantFrom("write the branch", "write the target", "publish", "catch up");

test("a branch's base is its last exchange with the target, whatever either did before or since", async () => {
  const property = fc.asyncProperty(fc.array(Step, { maxLength: 14, size: "max" }), async (steps) => {
    const commits = new Map<string, string[]>([["start", []]]);
    const commit = (...parents: string[]) => {
      const hash = `commit ${commits.size}`;
      commits.set(hash, parents);
      return hash;
    };
    let [branch, target, base] = ["start", "start", "start"];
    for (const step of steps) {
      if (step === "write the branch") branch = commit(branch);
      if (step === "write the target") target = commit(target);
      if (step === "publish" && branch !== base) [target, base] = [commit(target, branch), branch];
      if (step === "catch up" && target !== base) [branch, base] = [commit(branch, target), target];
    }
    async function* history(hash: string) {
      for (let parents = commits.get(hash); parents; parents = commits.get(parents[0] ?? ""))
        yield { parents };
    }
    expect(await commonAncestor(history, branch, target)).toBe(base);
  });
  await fc.assert(property, { seed: 5, numRuns: 1000 });
});
