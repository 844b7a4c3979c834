import type { TypeKind } from "../store";
import type { Column } from "../views";
import type { Field, FieldType } from "./lake";

export const quote = (name: string): string => `"${name.replaceAll('"', '""')}"`;
export const text = (value: string): string => `'${value.replaceAll("'", "''")}'`;

export const isNumeral = (value: string): boolean => /^-?\d+(\.\d+)?(e[-+]?\d+)?$/i.test(value);

const KINDS: [TypeKind, RegExp][] = [
  ["number", /^(u?(tinyint|smallint|integer|bigint|hugeint)|float|double|decimal\(\d+,\d+\))$/],
  ["time", /^(date|timestamp(_s|_ms|_ns| with time zone)?)$/],
  ["boolean", /^boolean$/],
  ["text", /^varchar$/],
];

/** A lake's columns have the same types whichever engine reads them. */
export const kindOf = (type: string): TypeKind => KINDS.find(([, names]) => names.test(type))?.[0] ?? "other";

export const isFloating = (type: string): boolean => type === "double" || type === "float";

export function typeName(type: FieldType): string {
  if (typeof type === "string") return type;
  if ("list" in type) return `${typeName(type.list)}[]`;
  if ("map" in type) return `map(${type.map.map(typeName).join(", ")})`;
  return `struct(${type.struct.map((field) => `${quote(field.name)} ${typeName(field.type)}`).join(", ")})`;
}

export const columnsOf = (fields: Field[]): Column[] =>
  fields.map(({ name, type }) => ({ name, type: typeName(type) }));
