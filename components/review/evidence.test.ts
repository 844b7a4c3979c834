import { expect, test } from "vitest";
import { describeChanges } from "./evidence";

const result = (name, status, failedRows = 0) => ({
  name,
  table: "orders",
  source: "verified",
  status,
  failedRows,
});

test("a change of evidence names what differs, and nothing else", () => {
  const shown = {
    revision: 1,
    tables: [{ name: "orders", live: { id: "a" } }],
    results: [result("same", "pass"), result("worse", "pass"), result("gone", "pass")],
  };
  const current = {
    revision: 2,
    tables: [{ name: "orders", live: { id: "b" } }],
    results: [result("same", "pass"), result("added", "pass"), result("worse", "fail", 12)],
  };
  expect(describeChanges(shown, current)).toEqual([
    "The pipeline's definition went from revision 1 to 2.",
    "Another version of `orders` is live now.",
    "`worse` on `orders` went from passed to failed (12 rows).",
    "`added` on `orders` is new: passed.",
    "`gone` on `orders` is no longer part of the audit.",
  ]);
});

test("a waiver is a change of evidence, though no result differs", () => {
  const shown = { revision: 1, tables: [], results: [result("has_id", "fail", 12)] };
  const current = { ...shown, results: [{ ...shown.results[0], waived: true }] };
  expect(describeChanges(shown, current)).toEqual(["`has_id` on `orders` was waived."]);
});
