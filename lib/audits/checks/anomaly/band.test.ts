import { expect, test } from "vitest";
import { measureMethod, SHAPES } from "@/lib/testing/seeded-series";
import { DAYS_TO_LEARN, expectedBand } from "./band";

/** The method was made on other seeds. Do not tune it on this one. */
const HELD_OUT_SEED = 271_828_183;
const TRIALS = Number(process.env.TIDEGATE_ANOMALY_TRIALS ?? 500);

test.for(Object.keys(SHAPES))(
  "30% drops are caught, with few false alarms: %s",
  async (name, { annotate }) => {
    const { caught, falseAlarms } = measureMethod(SHAPES[name], HELD_OUT_SEED, TRIALS);
    await annotate(`caught ${caught}, false alarms ${falseAlarms}`);
    expect(caught).toBeGreaterThanOrEqual(0.95);
    expect(falseAlarms).toBeLessThanOrEqual(0.01);
  },
);

const steady = (days, value) => Array.from({ length: days }, (_, at) => ({ daysAgo: at + 1, value }));

test("too little history gives no band", () => {
  expect(expectedBand(steady(DAYS_TO_LEARN - 1, 100), "count")).toBeNull();
});

test("a series that never moved may still move a little", () => {
  const { low, high } = expectedBand(steady(DAYS_TO_LEARN, 1000), "count");
  expect([Math.round(low), Math.round(high)]).toEqual([951, 1051]);
  expect(expectedBand(steady(DAYS_TO_LEARN, 0), "rate")).toEqual({ low: 0, expected: 0, high: 0.01 });
});

test("one far-off value among a weekday's two does not make a usual day an alarm", () => {
  const history = steady(DAYS_TO_LEARN, 1000).map((day) =>
    day.daysAgo === 14 ? { ...day, value: 2500 } : day,
  );
  const { low, high } = expectedBand(history, "count");
  expect([low < 1000, high > 1000]).toEqual([true, true]);
});

test("a lasting step becomes the new level", () => {
  const { low, high } = expectedBand([...steady(5, 2000), ...steady(60, 1000).slice(5)], "count");
  expect([low > 1500, low < 2000, high > 2000]).toEqual([true, true, true]);
});
