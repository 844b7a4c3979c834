/** The values that a column's type can hold, in terms that are the same for every engine. */
export type ValueType =
  | { kind: "integer"; bits: number; isSigned: boolean }
  /** `whole` digits stand before the point, and `scale` after it. Either may be `Infinity`. */
  | { kind: "decimal"; whole: number; scale: number; hasNaN: boolean }
  /** `bits` are those of its significand. */
  | { kind: "float"; bits: number }
  | { kind: "text"; length: number; isPadded: boolean; collation?: string }
  /** `digits` are those of a second's fraction. With more than six, it spans only a few centuries. */
  | { kind: "timestamp" | "time"; digits: number; isZoned: boolean }
  | { kind: "array"; of: ValueType }
  | { kind: "map"; key: ValueType; value: ValueType }
  | { kind: "struct"; fields: { name: string; type: ValueType }[] }
  | { kind: "date" | "boolean" | "binary" }
  | { kind: "json" | "uuid" | "other"; name: string };

type Of<Kind> = Extract<ValueType, { kind: Kind }>;

const magnitudeBits = ({ bits, isSigned }: Of<"integer">): number => (isSigned ? bits - 1 : bits);

function holdsIntegers(to: ValueType, from: Of<"integer">): boolean {
  const bits = magnitudeBits(from);
  if (to.kind === "integer") return magnitudeBits(to) >= bits && (to.isSigned || !from.isSigned);
  if (to.kind === "decimal") return to.scale >= 0 && to.whole >= String(2n ** BigInt(bits)).length;
  return to.kind === "float" && to.bits >= bits;
}

function holdsDecimals(to: ValueType, { whole, scale, hasNaN }: Of<"decimal">): boolean {
  if (to.kind === "decimal") return to.whole >= whole && to.scale >= scale;
  return (
    to.kind === "integer" && to.isSigned && !hasNaN && scale <= 0 && 10 ** whole <= 2 ** magnitudeBits(to)
  );
}

/**
 * Whether `to` holds every value of `from`, exactly and as the same sort of value. Text could spell
 * any number, but would neither add up nor sort as one.
 */
export function holdsEveryValue(to: ValueType, from: ValueType): boolean {
  switch (from.kind) {
    case "integer":
      return holdsIntegers(to, from);
    case "decimal":
      return holdsDecimals(to, from);
    case "float":
      return to.kind === "float" && to.bits >= from.bits;
    case "text":
      // Padding forgets a value's own trailing spaces, and another collation may take two values for one.
      return (
        to.kind === "text" &&
        to.length >= from.length &&
        to.collation === from.collation &&
        (from.isPadded || !to.isPadded)
      );
    case "date":
      return to.kind === "date" || (to.kind === "timestamp" && !to.isZoned && to.digits <= 6);
    case "timestamp":
    case "time":
      return (
        to.kind === from.kind &&
        to.isZoned === from.isZoned &&
        to.digits >= from.digits &&
        (to.digits <= 6 || from.digits > 6)
      );
    case "array":
      return to.kind === "array" && holdsEveryValue(to.of, from.of);
    case "map":
      return to.kind === "map" && holdsEveryValue(to.key, from.key) && holdsEveryValue(to.value, from.value);
    case "struct":
      return (
        to.kind === "struct" &&
        from.fields.every(({ name, type }) =>
          to.fields.some((field) => field.name === name && holdsEveryValue(field.type, type)),
        )
      );
    case "boolean":
    case "binary":
      return to.kind === from.kind;
    case "json":
    case "uuid":
    case "other":
      return to.kind === from.kind && to.name === from.name;
  }
}
