import { expect, test } from "vitest";
import { boundsOf, formatWindow, lastDaysOf, periodBefore, windowOf } from "./window";

const windowAt = (from, to) => windowOf(new URLSearchParams({ from, to }), Date.parse("2026-03-27T12:00Z"));

test.each(["0002-03-01", "0202-03-01", "2026-02-31", "9999-12-31", "20260-03-01", "soon"])(
  "%s is no day, so the window is the usual one",
  (day) => expect(windowAt(day, "2026-03-27").range).toBe(30),
);

test("the widest window has a period before it", () => {
  const window = windowAt("1970-01-01", "2199-12-31");
  expect(window.range).toBeNull();
  expect(boundsOf(periodBefore(window)).to).toBe(boundsOf(window).from);
  expect(formatWindow(periodBefore(window))).toMatch(/1740.*1969/);
});

test.each([
  ["2020-01-01", "2020-12-31", "2020-12-29", "2020-12-31"],
  ["2020-01-01", "2030-12-31", "2026-03-25", "2026-03-27"],
  ["2030-01-01", "2030-12-31", "2030-01-01", "2030-01-03"],
])("of %s to %s, the three days nearest to today are %s to %s", (from, to, first, last) =>
  expect(lastDaysOf({ first: from, last: to }, 3, Date.parse("2026-03-27T12:00"))).toEqual({ first, last }),
);
