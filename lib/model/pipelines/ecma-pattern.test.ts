import { expect, test } from "vitest";
import { ecmaFault } from "./ecma-pattern";

test.each([
  "(?=a)",
  "(?<!a)b",
  "(a)\\1",
  "\\p{L}",
  "\\B",
  "a{256}",
  "[\\D_]",
  "[]",
  "\\0",
  "\\ud83d",
  "(",
  "(?i)a",
])("%s is refused, since it cannot mean the same on every engine", (pattern) =>
  expect(ecmaFault(pattern)).toBeDefined(),
);
