import { expect, test } from "vitest";
import { periodsOf } from "./periods";

test("a range includes both of its ends, and a date stands for all of its hours", () => {
  expect(periodsOf({ from: "2024-02-28", to: "2024-02-29", every: "day" })).toEqual([
    { key: "2024-02-28", start: "2024-02-28", end: "2024-02-29" },
    { key: "2024-02-29", start: "2024-02-29", end: "2024-03-01" },
  ]);
  const hours = periodsOf({ from: "2026-03-29T01", to: "2026-03-29", every: "hour" });
  expect(hours).toHaveLength(23);
  expect(hours.at(-1)).toEqual({
    key: "2026-03-29T23",
    start: "2026-03-29T23:00:00Z",
    end: "2026-03-30T00:00:00Z",
  });
});

test.each([
  ["2026-02-30", "2026-03-01", "day", "--from must be a whole day"],
  ["2026-03-01", "2026-03-01T06", "day", "--to must be a whole day"],
  ["2026-03-01T06:30", "2026-03-02", "hour", "--from must be a whole hour"],
  ["2026-03-02", "2026-03-01", "day", "before --from"],
  ["1026-03-01", "2026-03-01", "day", "past the limit"],
] as const)("%s to %s by %s is refused", (from, to, every, message) => {
  expect(() => periodsOf({ from, to, every })).toThrow(message);
});
