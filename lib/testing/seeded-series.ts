import { DAYS_TO_LEARN, expectedBand, type PastValue } from "@/lib/audits/checks/anomaly/band";

/** Seeded series on which the method is measured. */
export type Shape = {
  /** A factor for each weekday. 0 means that nothing is published that day. */
  week: number[];
  size(day: number): number;
  /** The standard deviation of a day's chance variation, as a share. */
  noise: number;
  /** The share of earlier days on which a far-off value was published all the same. */
  oddDays?: number;
  /** Whether the table keeps every day's rows. */
  cumulative?: boolean;
};

const OFFICE = [1, 1.05, 1.1, 1.05, 0.95, 0.45, 0.35];
const SHOP = [0.9, 0.85, 0.9, 0.95, 1.1, 1.4, 1.25];
const growing = (perDay: number) => (day: number) => 20_000 * (1 + perDay) ** day;

export const SHAPES: Record<string, Shape> = {
  "quiet weekends, growing 0.5% a day": { week: OFFICE, size: growing(0.005), noise: 0.03 },
  "busy weekends, growing 2% a day": { week: SHOP, size: growing(0.02), noise: 0.04 },
  "linear growth, 5% noise": { week: SHOP, size: (day) => 5000 + 40 * day, noise: 0.05 },
  shrinking: { week: OFFICE, size: growing(-0.005), noise: 0.03 },
  "weekdays only": { week: [1.3, 1, 1, 1, 0.8, 0, 0], size: growing(0.003), noise: 0.03 },
  "odd days in its history": { week: OFFICE, size: growing(0.005), noise: 0.03, oddDays: 0.03 },
  "a table that accumulates": { week: OFFICE, size: growing(0.005), noise: 0.2, cumulative: true },
};

/** A Lehmer generator: ample for this, and the same everywhere. */
function chanceFrom(seed: number) {
  let state = seed;
  const uniform = (): number => {
    state = (state * 48_271) % 2_147_483_647;
    return state / 2_147_483_647;
  };
  const normal = (): number => Math.sqrt(-2 * Math.log(uniform())) * Math.cos(2 * Math.PI * uniform());
  return { uniform, normal };
}

/** Judges the last day of many series, each with two to twelve weeks of history: as it is, and 30% lower. */
export function measureMethod(shape: Shape, seed: number, trials: number) {
  const { uniform, normal } = chanceFrom(seed);
  const tally = { caught: 0, falseAlarms: 0 };
  for (let trial = 0; trial < trials; trial++) {
    const length = DAYS_TO_LEARN + 1 + Math.floor(uniform() * 71);
    const points: { day: number; value: number }[] = [];
    let total = 60 * shape.size(0);
    for (let day = Math.floor(uniform() * 7); points.length < length; day++) {
      const rows = shape.size(day) * (shape.week[day % 7] ?? 1) * Math.exp(shape.noise * normal());
      total += rows;
      if (rows > 0) points.push({ day, value: Math.round(shape.cumulative ? total : rows) });
    }
    const today = points.pop() as { day: number; value: number };
    const history = points.map(({ day, value }): PastValue => {
      const oddness = uniform() < (shape.oddDays ?? 0) ? (uniform() < 0.5 ? 0.3 : 2.5) : 1;
      return { daysAgo: today.day - day, value: value * oddness };
    });
    const band = expectedBand(history, "count");
    if (band && (today.value < band.low || today.value > band.high)) tally.falseAlarms += 1;
    if (band && today.value * 0.7 < band.low) tally.caught += 1;
  }
  return { caught: tally.caught / trials, falseAlarms: tally.falseAlarms / trials };
}
