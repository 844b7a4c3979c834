import { holdsEveryValue, type ValueType } from "@/lib/sql/value-types";
import { literal } from "./names";

const PLAIN_TYPES = new Map<string, ValueType>([
  ["smallint", { kind: "integer", bits: 16, isSigned: true }],
  ["integer", { kind: "integer", bits: 32, isSigned: true }],
  ["bigint", { kind: "integer", bits: 64, isSigned: true }],
  ["numeric", { kind: "decimal", whole: Infinity, scale: Infinity, hasNaN: true }],
  ["real", { kind: "float", bits: 24 }],
  ["double precision", { kind: "float", bits: 53 }],
  ["date", { kind: "date" }],
  ["boolean", { kind: "boolean" }],
  ["bytea", { kind: "binary" }],
  ["uuid", { kind: "uuid", name: "uuid" }],
  ["json", { kind: "json", name: "json" }],
  ["jsonb", { kind: "json", name: "jsonb" }],
  ["record", { kind: "struct", fields: [] }],
]);

const NUMERIC = /^numeric\((\d+),(-?\d+)\)$/;
const TEXT = /^(text|character varying|character|bpchar)(?:\((\d+)\))?(?: COLLATE (.*))?$/;
const TIME = /^(timestamp|time)(?:\((\d)\))? (with|without) time zone$/;
const ARRAY = /^(.*?)\[\]( COLLATE .*)?$/;

/** Reads a type as the catalog's columns spell it: `format_type`, and any collation of the column's own. */
export function valueType(name: string): ValueType {
  const [, element, elementCollation = ""] = ARRAY.exec(name) ?? [];
  if (element) return { kind: "array", of: valueType(element + elementCollation) };
  const [, precision, scale] = NUMERIC.exec(name) ?? [];
  if (precision)
    return { kind: "decimal", whole: Number(precision) - Number(scale), scale: Number(scale), hasNaN: true };
  const [, text, length = Infinity, collation] = TEXT.exec(name) ?? [];
  if (text) {
    return {
      kind: "text",
      length: Number(length),
      isPadded: text === "character" || text === "bpchar",
      collation,
    };
  }
  const [, time, digits = 6, zone] = TIME.exec(name) ?? [];
  if (time === "timestamp" || time === "time")
    return { kind: time, digits: Number(digits), isZoned: zone === "with" };
  return PLAIN_TYPES.get(name) ?? { kind: "other", name };
}

/** Whether a column can change from one type to another, and lose no value. */
export const widens = (from: string, to: string): boolean => holdsEveryValue(valueType(to), valueType(from));

/** A domain holds the values of its base type. An enum's labels, addresses, and types such as `citext` are text. */
export const baseTypeQuery = (name: string): string => `
  WITH RECURSIVE chain (type, modifier) AS (
    SELECT ${literal(name.replace(/ COLLATE .*$/, ""))}::pg_catalog.regtype::pg_catalog.oid, -1
    UNION ALL
    SELECT typbasetype, typtypmod FROM chain JOIN pg_catalog.pg_type t ON t.oid = type WHERE typtype = 'd')
  SELECT CASE WHEN typcategory IN ('E', 'I', 'S') OR typname = 'xml' THEN 'text'
              WHEN typname = 'money' THEN 'numeric' WHEN typcategory = 'C' THEN 'record'
              ELSE pg_catalog.format_type(type, modifier) END
  FROM chain JOIN pg_catalog.pg_type t ON t.oid = type WHERE typtype <> 'd'`;
