import { type Field, UnreadableTable } from "../engines/lake";
import type { TableMetadata } from "./metadata";

const DAY_MS = 86_400_000;

function isoText(ms: number): string {
  const text: string | null = new Date(ms).toJSON();
  if (text === null)
    throw new UnreadableTable("one of its partitions has a date or a time that is out of range");
  return text;
}

function timeText(value: bigint, digits: number): string {
  const unit = 10n ** BigInt(digits);
  const fraction = ((value % unit) + unit) % unit;
  const second = isoText(Number((value - fraction) / unit) * 1000).slice(0, -5);
  return `${second}.${String(fraction).padStart(digits, "0")}`;
}

function bytesText(bytes: Buffer, type: string): string {
  const hex = bytes.toString("hex");
  const scale = /^decimal\(\d+,(\d+)\)$/.exec(type)?.[1];
  if (scale) return `${BigInt.asIntN(bytes.length * 8, BigInt(`0x0${hex}`))}e-${scale}`;
  return type === "uuid" ? hex : hex.replace(/../g, "\\x$&");
}

/** A value from a manifest, as text that DuckDB can cast. */
function valueText(value: unknown, type: string): string | null {
  if (value === null || value === undefined) return null;
  if (Buffer.isBuffer(value)) return bytesText(value, type);
  if (type === "date") return isoText(Number(value) * DAY_MS).slice(0, -14);
  if (typeof value !== "bigint" || !type.startsWith("time")) return String(value);
  const text = timeText(value, type.startsWith("timestamp_ns") ? 9 : 6);
  return type === "time" ? text.slice(11) : text;
}

/** The columns that a file is partitioned by as they are. A file that came from Hive does not hold them. */
export function identityValues(
  metadata: TableMetadata,
  fields: Field[],
  specId: number,
  values: unknown[],
): Record<string, string | null> {
  const spec = metadata["partition-specs"]?.find((spec) => spec["spec-id"] === specId);
  return Object.fromEntries(
    (spec?.fields ?? metadata["partition-spec"] ?? []).flatMap((part, at) => {
      const field = part.transform === "identity" && fields.find(({ id }) => id === part["source-id"]);
      return field && typeof field.type === "string" ? [[field.name, valueText(values[at], field.type)]] : [];
    }),
  );
}
