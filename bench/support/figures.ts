/** One line of the report. `value` is a ratio of two measurements of one run, unless it has a `unit`. */
export type Figure = {
  work: string;
  measured: string;
  value: number;
  unit?: string;
  target?: { most: number } | { least: number };
};

export type Benchmark = () => Promise<Figure[]>;

export const isMet = ({ value, target }: Figure): boolean =>
  !target || ("most" in target ? value <= target.most : value >= target.least);

export function percentile(values: readonly number[], share: number): number {
  const sorted = [...values].sort((a, b) => a - b);
  return sorted[Math.max(Math.ceil(share * sorted.length) - 1, 0)] ?? Number.NaN;
}

export const median = (values: readonly number[]): number => percentile(values, 0.5);

export const ms = (time: number): string =>
  `${time < 10 ? time.toFixed(1) : Math.round(time).toLocaleString("en-US")} ms`;

export async function timed(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/**
 * Measures the sides in turn, round after round, so that a slow spell of the machine falls on all of them.
 * The first round warms up, and is left out.
 */
export async function inTurns<Side extends string>(
  rounds: number,
  sides: Record<Side, (round: number) => Promise<number>>,
): Promise<Record<Side, number[]>> {
  const names = Object.keys(sides) as Side[];
  const times = Object.fromEntries(names.map((name) => [name, [] as number[]])) as Record<Side, number[]>;
  for (let round = 0; round <= rounds; round++) {
    for (const name of names) {
      const time = await sides[name](round);
      if (round > 0) times[name].push(time);
    }
  }
  return times;
}
