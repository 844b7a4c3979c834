import { clean, type Name } from "./names";

export type Fields = Record<string, unknown>;

export const isFields = (value: unknown): value is Fields =>
  typeof value === "object" && value !== null && !Array.isArray(value);

export const fieldsOf = (value: unknown): Fields => (isFields(value) ? value : {});

/** The objects in a list. Anything else counts as empty. */
export const listOf = (value: unknown): Fields[] => (Array.isArray(value) ? value.filter(isFields) : []);

export function textOf(value: unknown): string | undefined {
  if (typeof value === "number") return String(value);
  return typeof value === "string" && value !== "" ? clean(value) : undefined;
}

export function numberOf(value: unknown): number | undefined {
  const number = typeof value === "string" && value.trim() !== "" ? Number(value) : value;
  return typeof number === "number" && Number.isFinite(number) ? number : undefined;
}

export function nameOf(value: unknown): Name | undefined {
  const fields = fieldsOf(value);
  const name = textOf(fields.name);
  return name === undefined ? undefined : { namespace: textOf(fields.namespace) ?? "default", name };
}

const TIME =
  /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d)(:\d\d)?(?:[.,](\d+))?)? ?(?:Z|UTC|([+-]\d\d):?(\d\d)?)?(?:\[[^\]]+\])?$/i;
const EARLIEST = Date.parse("0001-01-01T00:00:00Z");
const LATEST = Date.parse("9999-12-31T23:59:59Z");

/** Milliseconds since 1970. A time with no zone is in UTC. */
export function timeOf(value: unknown): number | undefined {
  const match = typeof value === "string" ? TIME.exec(value.trim()) : null;
  if (!match) return undefined;
  const [, day, minute = "00:00", second = ":00", fraction = "", zone = "+00", zoneMinutes = "00"] = match;
  const time = Date.parse(
    `${day}T${minute}${second}.${fraction.padEnd(3, "0").slice(0, 3)}${zone}:${zoneMinutes}`,
  );
  return time >= EARLIEST && time <= LATEST ? time : undefined;
}
