const SCALE = Number(process.env.TIDEGATE_BENCH_SCALE ?? 1);

/** A size, shrunk for a quick run. The report gives the sizes that were used. */
export const scaled = (size: number): number => Math.max(Math.round(size * SCALE), 1);

export const count = (value: number): string => Math.round(value).toLocaleString("en-US");
