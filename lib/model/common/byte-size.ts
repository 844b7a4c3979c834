import { z } from "zod";

const UNIT_BYTES = { KB: 1e3, MB: 1e6, GB: 1e9, TB: 1e12 };
const PATTERN = /^(\d{1,6}(?:\.\d{1,3})?) ?([KMGT]B)$/i;

export const ByteSize = z.string().regex(PATTERN, "must be a size such as 512MB or 4GB");

export function bytesOf(size: string): number {
  const [, amount, unit] = PATTERN.exec(size) ?? [];
  if (!unit) throw new Error(`\`${size}\` is not a size such as 512MB or 4GB`);
  return Math.round(Number(amount) * UNIT_BYTES[unit.toUpperCase() as keyof typeof UNIT_BYTES]);
}

/** A size as a sentence would give it: "12 KB", "1.5 GB". */
export function describeBytes(bytes: number): string {
  const [unit, size] = Object.entries(UNIT_BYTES).findLast(([, size]) => bytes >= size) ?? ["bytes", 1];
  return `${Number((bytes / size).toPrecision(3))} ${unit}`;
}
