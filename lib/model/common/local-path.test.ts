import fc from "fast-check";
import { expect, test } from "vitest";
import { localPath } from "./local-path";

test("a page of this site is kept, with its query", () => {
  expect(localPath("/lineage?name=a%2Fb&depth=2")).toBe("/lineage?name=a%2Fb&depth=2");
});

test.each([
  null,
  "",
  "https://other.example",
  "//other.example",
  "/\\other.example",
  "/.//other.example",
  "//",
  "javascript:0",
])("%j leads to the home page", (next) => expect(localPath(next)).toBe("/"));

test("no value leads to another origin", () => {
  const piece = fc.constantFrom("/", "\\", ".", "..", "\t", "\n", "@", ":", "%2f", "?", "#", "other.example");
  const site = "https://tidegate.example";
  fc.assert(
    fc.property(fc.array(piece), (pieces) => new URL(localPath(`/${pieces.join("")}`), site).origin === site),
    { seed: 1, numRuns: 2000 },
  );
});
