import { readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { actionFile, guards } from "./action-file";

const URL_OF_HOOK = "https://tidegate.example.com/api/v1/stores/lake/hook";
const { content } = actionFile(URL_OF_HOOK, ["main"]);

test("the action file guards the targets that it was made for, and no other branch", () => {
  const branch = fc.oneof(fc.stringMatching(/^\w[-\w]{0,8}$/), fc.constantFrom("null", "true", "007", "1e3"));
  fc.assert(
    fc.property(fc.array(branch, { minLength: 1 }), branch, (targets, other) => {
      const file = Buffer.from(actionFile(URL_OF_HOOK, targets).content);
      expect([guards(file, targets[0] ?? ""), guards(file, other)]).toEqual([true, targets.includes(other)]);
    }),
    { seed: 5, numRuns: 50 },
  );
});

test.each([
  ["a pattern", content.replace('["main"]', '["m*"]'), true],
  ["no list of branches", content.replace(' { branches: ["main"] }', ""), true],
  ["a byte-order mark and CRLF", `\uFEFF${content.replaceAll("\n", "\r\n")}`, true],
  ["another event", content.replace("pre-merge", "post-merge"), false],
  ["another address", content.replace("/stores/lake/hook", "/other"), false],
  ["a condition", content.replace("type: webhook", "type: webhook\n    if: failure()"), false],
  ["broken YAML", `${content}]`, false],
])("an action file with %s is judged as lakeFS would treat it", (_, file, expected) => {
  expect(guards(Buffer.from(file), "main")).toBe(expected);
});

test("the docs give the same file as the server", () => {
  expect(readFileSync(new URL("../../../../docs/stores/lakefs.md", import.meta.url), "utf8")).toContain(
    content,
  );
});
