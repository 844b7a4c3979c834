import type { ValueType } from "@/lib/sql/value-types";

const INTEGER_BITS = { tinyint: 8, smallint: 16, integer: 32, bigint: 64, hugeint: 128 };
const FRACTION_DIGITS = { "": 6, _s: 0, _ms: 3, _ns: 9 };

const PLAIN_TYPES = new Map<string, ValueType>([
  ...Object.entries(INTEGER_BITS).flatMap(([name, bits]): [string, ValueType][] => [
    [name, { kind: "integer", bits, isSigned: true }],
    [`u${name}`, { kind: "integer", bits, isSigned: false }],
  ]),
  ...(["timestamp", "time"] as const).flatMap((kind) =>
    Object.entries(FRACTION_DIGITS).flatMap(([unit, digits]): [string, ValueType][] => [
      [`${kind}${unit}`, { kind, digits, isZoned: false }],
      [`${kind}${unit} with time zone`, { kind, digits, isZoned: true }],
    ]),
  ),
  ["float", { kind: "float", bits: 24 }],
  ["double", { kind: "float", bits: 53 }],
  ["varchar", { kind: "text", length: Infinity, isPadded: false }],
  ["date", { kind: "date" }],
  ["boolean", { kind: "boolean" }],
  ["blob", { kind: "binary" }],
  ["uuid", { kind: "uuid", name: "uuid" }],
  ["json", { kind: "json", name: "json" }],
  ["variant", { kind: "json", name: "variant" }],
]);

/** Splits at the commas that are inside no brackets and no quotes. */
function partsOf(list: string): string[] {
  const parts = [""];
  let depth = 0;
  for (const [token] of list.matchAll(/"[^"]*"|[(),]|[^"(),]+/g)) {
    depth += Number(token === "(") - Number(token === ")");
    parts.push(token === "," && depth === 0 ? "" : `${parts.pop()}${token}`);
  }
  return parts.map((part) => part.trim());
}

function fieldOf(declaration: string): { name: string; type: ValueType } {
  const [, name = "", type = ""] = /^((?:"[^"]*")+|\S+) (.*)$/s.exec(declaration) ?? [];
  return { name: name.replace(/^"|"$/g, ""), type: valueType(type) };
}

/** Reads the type of a lake's column, which is the same whichever engine reads it. */
export function valueType(name: string): ValueType {
  if (name.endsWith("[]")) return { kind: "array", of: valueType(name.slice(0, -2)) };
  const [, family, inside = ""] = /^(decimal|map|struct)\((.*)\)$/s.exec(name) ?? [];
  const parts = partsOf(inside);
  const [first = "", second = ""] = parts;
  if (family === "decimal")
    return { kind: "decimal", whole: Number(first) - Number(second), scale: Number(second), hasNaN: false };
  if (family === "map") return { kind: "map", key: valueType(first), value: valueType(second) };
  if (family === "struct") return { kind: "struct", fields: parts.map(fieldOf) };
  return PLAIN_TYPES.get(name) ?? { kind: "other", name };
}
