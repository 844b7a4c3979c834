import { expect, test } from "vitest";
import { DAYS_TO_LEARN, expectedBand } from "./band";
import { measureMethod, SHAPES } from "./seeded-series";

/** The method's constants were chosen on another seed. Do not tune them on this one. */
const HELD_OUT_SEED = 987_654_321;

test.for(Object.keys(SHAPES))(
  "30% drops are caught, with few false alarms: %s",
  async (name, { annotate }) => {
    const { caught, falseAlarms } = measureMethod(SHAPES[name], HELD_OUT_SEED, 500);
    await annotate(`caught ${caught}, false alarms ${falseAlarms}`);
    expect(caught).toBeGreaterThanOrEqual(0.95);
    // A known limit: with far-off values in the history, the method misses the aim of 1%.
    expect(falseAlarms).toBeLessThanOrEqual(SHAPES[name].oddDays ? 0.02 : 0.01);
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

test("a lasting step becomes the new level", () => {
  const { low, high } = expectedBand([...steady(5, 2000), ...steady(60, 1000).slice(5)], "count");
  expect([low > 1500, low < 2000, high > 2000]).toEqual([true, true, true]);
});
