import { z } from "zod";

const UNIT_MS = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000, w: 604_800_000 };
const PATTERN = /^(\d{1,6}(?:\.\d{1,3})?) ?(ms|s|m|h|d|w)$/;

export const Duration = z.string().regex(PATTERN, "must be a length of time such as 90s, 15m, 24h or 7d");

export function durationMs(duration: string): number {
  const [, amount, unit] = PATTERN.exec(duration) ?? [];
  if (!unit) throw new Error(`Not a duration: ${duration}`);
  return Math.round(Number(amount) * UNIT_MS[unit as keyof typeof UNIT_MS]);
}

/** A length of time as a sentence would give it: "40 s", "9 h", "3 d". */
export function describeDuration(ms: number): string {
  if (ms < 2 * UNIT_MS.m) return `${Math.round(ms / UNIT_MS.s)} s`;
  if (ms < 2 * UNIT_MS.h) return `${Math.round(ms / UNIT_MS.m)} min`;
  if (ms < 3 * UNIT_MS.d) return `${Math.round(ms / UNIT_MS.h)} h`;
  return `${Math.round(ms / UNIT_MS.d)} d`;
}
