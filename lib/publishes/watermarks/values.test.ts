import fc from "fast-check";
import { expect, test } from "vitest";
import type { WatermarkType } from "@/lib/model/pipelines/watermarks";
import { isPast, readMark, showMark, type Value } from "./values";

const mark = (type: WatermarkType, value: Value) => readMark(type, value) ?? null;

test.each<[WatermarkType, Value, Value | null]>([
  ["date", " 2024-02-29\r", "2024-02-29"],
  ["date", "2026-02-29", null],
  ["date", "2026-13-01", null],
  ["date", "2026-01-07T00:00:00Z", null],
  ["timestamp", "2026-03-27 06:00:00.123456+05:30", "2026-03-27T00:30:00.123456Z"],
  ["timestamp", "2026-03-27 00:00:00-01", "2026-03-27T01:00:00Z"],
  ["timestamp", "2026-03-27T06:00", "2026-03-27T06:00:00Z"],
  ["timestamp", "2026-03-27T25:00:00Z", null],
  ["timestamp", "2026-02-30T00:00:00Z", null],
  ["timestamp", 1774591200, null],
  ["number", 0, 0],
  ["number", "-0.0", 0],
  ["number", "0100.50", 100.5],
  ["number", "100", 100],
  ["number", "9007199254740993", "9007199254740993"],
  ["number", 2 ** 53, null],
  ["number", "1e3", null],
  ["text", " 0/16B3748", " 0/16B3748"],
  ["text", "", null],
])("the %s %j is read as %j", (type, value, shown) => {
  expect(showMark(mark(type, value))).toBe(shown);
});

test("numbers and times are ordered by their value, however they are written", () => {
  const size = fc.bigInt({ min: -(10n ** 30n), max: 10n ** 30n });
  const time = fc.date({ min: new Date("0001-01-01"), max: new Date("9999-01-01"), noInvalidDate: true });
  fc.assert(
    fc.property(size, size, time, time, (a, b, early, late) => {
      const times = [early, late].map((at) => mark("timestamp", at.toISOString().replace(/\.?0*Z/, "Z")));
      expect(isPast(mark("number", `${a}.5`), mark("number", `${b}.50`))).toBe(a > b);
      expect(isPast(times[1] ?? null, times[0] ?? null)).toBe(late > early);
    }),
    { seed: 1 },
  );
  expect(
    isPast(mark("timestamp", "2026-01-01T00:00:00.000001Z"), mark("timestamp", "2026-01-01T00:00Z")),
  ).toBe(true);
  expect(isPast(mark("text", "😀"), mark("text", "\uFFFD"))).toBe(true);
});
