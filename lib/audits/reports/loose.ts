// Tools add keys and change types without notice, so a field of the wrong shape counts as absent.

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function field(value: unknown, ...path: string[]): unknown {
  return path.reduce((at, key) => (isRecord(at) && Object.hasOwn(at, key) ? at[key] : undefined), value);
}

export function asText(value: unknown): string | null {
  return typeof value === "string" && value.trim() !== "" ? value.trim() : null;
}

export function asList(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

export function asCount(value: unknown): number | null {
  const count = typeof value === "number" ? value : Number(asText(value) ?? Number.NaN);
  return Number.isSafeInteger(count) && count >= 0 ? count : null;
}

/** An ISO 8601 time. One with no zone is in UTC. */
export function asTime(value: unknown): Date | undefined {
  const [, day, clock, zone = "Z"] =
    /^([12]\d{3}-\d\d-\d\d)[T ]([\d:.]+)(Z|[+-]\d\d:?\d\d)?$/.exec(asText(value) ?? "") ?? [];
  const time = new Date(`${day}T${clock}${zone}`);
  return day && !Number.isNaN(time.getTime()) ? time : undefined;
}
