import type { WatermarkType } from "@/lib/model/pipelines/watermarks";

/** A value is kept as text, so that no digit of a large offset or a precise time is lost. */
export type Mark = { type: WatermarkType; text: string };
export type Value = string | number;

const DECIMALS = 18;
const NUMBER = /^([+-]?)0*(\d{1,40})(?:\.(\d{1,18}))?$/;
const TIMESTAMP =
  /^(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d)(?::(\d\d)(\.\d{1,9})?)? ?(?:Z|UTC|([+-]\d\d)(?::?(\d\d))?)?$/i;
const LONGEST_TEXT = 1000;

function readDate(text: string): string | undefined {
  // `Date` takes 30 February, and makes it March.
  return /^\d{4}-\d\d-\d\d$/.test(text) && new Date(text).toJSON()?.startsWith(text) ? text : undefined;
}

function readTimestamp(text: string): string | undefined {
  const [, date = "", minute, second = "00", fraction = "", hours = "+00", minutes = "00"] =
    TIMESTAMP.exec(text) ?? [];
  if (!readDate(date)) return undefined;
  const utc: string | null = new Date(`${date}T${minute}:${second}${hours}:${minutes}`).toJSON();
  return utc && /^\d{4}-/.test(utc) ? `${utc.slice(0, 19)}${fraction}Z` : undefined;
}

function readNumber(text: string): string | undefined {
  const [, sign, whole, fraction = ""] = NUMBER.exec(text) ?? [];
  if (whole === undefined) return undefined;
  const size = `${whole}.${fraction}`.replace(/\.?0*$/, "");
  return sign === "-" && size !== "0" ? `-${size}` : size;
}

function scaled(number: string): bigint {
  const [whole, fraction = ""] = number.split(".");
  return BigInt(`${whole}${fraction.padEnd(DECIMALS, "0")}`);
}

type Kind = { expected: string; read(text: string): string | undefined; rank(text: string): string | bigint };

const KINDS: Record<WatermarkType, Kind> = {
  date: {
    expected: "a date such as 2026-03-27",
    read: (text) => readDate(text.trim()),
    rank: (text) => text,
  },
  timestamp: {
    expected: "a time such as 2026-03-27T06:00:00Z",
    read: (text) => readTimestamp(text.trim()),
    rank: (text) => text.slice(0, 19) + text.slice(20, -1).padEnd(9, "0"),
  },
  number: {
    expected: "a plain number such as 1500, in quotes if it has more than 15 digits",
    read: (text) => readNumber(text.trim()),
    rank: scaled,
  },
  text: {
    expected: `a text of 1 to ${LONGEST_TEXT} characters`,
    read: (text) => (text !== "" && text.length <= LONGEST_TEXT ? text : undefined),
    // The order of the bytes, as Postgres has it under COLLATE "C".
    rank: (text) => Buffer.from(text).toString("latin1"),
  },
};

export const expectedOf = (type: WatermarkType): string => KINDS[type].expected;

/** Undefined for a value that is not of the type. */
export function readMark(type: WatermarkType, value: Value): Mark | undefined {
  // JSON has already rounded a larger number.
  if (typeof value === "number" && (type !== "number" || Math.abs(value) > Number.MAX_SAFE_INTEGER))
    return undefined;
  const text = KINDS[type].read(String(value));
  return text === undefined ? undefined : { type, text };
}

/** Any value is past a watermark that is not set. */
export function isPast(one: Mark | null, other: Mark | null): boolean {
  if (one === null || other === null) return one !== null;
  const { rank } = KINDS[one.type];
  return rank(one.text) > rank(other.text);
}

/** A number that JSON would round stays text. */
export function showMark(mark: Mark | null): Value | null {
  if (mark?.type !== "number") return mark?.text ?? null;
  const number = Number(mark.text);
  return String(number) === mark.text && Math.abs(number) <= Number.MAX_SAFE_INTEGER ? number : mark.text;
}
