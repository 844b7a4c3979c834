import { z } from "zod";

export { describeDuration } from "./describe-duration";

const UNIT_MS = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000, w: 604_800_000 };
const PATTERN = /^(\d{1,6}(?:\.\d{1,3})?) ?(ms|s|m|h|d|w)$/;

export const Duration = z.string().regex(PATTERN, "must be a length of time such as 90s, 15m, 24h or 7d");

export function durationMs(duration: string): number {
  const [, amount, unit] = PATTERN.exec(duration) ?? [];
  if (!unit) throw new Error(`Not a duration: ${duration}`);
  return Math.round(Number(amount) * UNIT_MS[unit as keyof typeof UNIT_MS]);
}
