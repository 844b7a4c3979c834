import type { Scope } from "./probe";

export type Bounds = {
  min?: string | number;
  max?: string | number;
  strictMin?: boolean;
  strictMax?: boolean;
};

const NUMERAL = "^[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]{1,2})?$";

const YEAR_LAST = /^\d\d?[-/.]\d\d?[-/.]\d+/;

const boundsOf = ({ min, max }: Bounds): (string | number)[] =>
  [min, max].filter((bound) => bound !== undefined);

export const areNumbers = (bounds: Bounds): boolean =>
  boundsOf(bounds).every((bound) => new RegExp(NUMERAL).test(String(bound)));

/**
 * The condition that a value is NaN or infinite, for a type that may hold those. Engines sort NaN
 * differently, but in each of them only a real number less itself is zero.
 */
export function isNoNumber({ engine: { dialect } }: Scope, expression: string, type: string, bounds: Bounds) {
  const held = dialect.valueType(type);
  const mayBe =
    held.kind === "float" ||
    (held.kind === "decimal" && held.hasNaN) ||
    (held.kind === "other" && areNumbers(bounds));
  return mayBe ? `NOT (${expression} - ${expression} = ${dialect.literal(0, type)})` : undefined;
}

/** The condition that an expression of some type lies outside bounds. What is no number meets none. */
export function outside(scope: Scope, expression: string, type: string, bounds: Bounds): string {
  const { dialect } = scope.engine;
  const { min, max, strictMin, strictMax } = bounds;
  const beyond = (value: string, literal: (bound: string | number) => string): string[] => [
    ...(min === undefined ? [] : [`${value} ${strictMin ? "<=" : "<"} ${literal(min)}`]),
    ...(max === undefined ? [] : [`${value} ${strictMax ? ">=" : ">"} ${literal(max)}`]),
  ];
  if (dialect.kindOf(type) === "text") {
    // One stray word is enough to make text of a CSV file's numbers.
    if (boundsOf(bounds).some((bound) => typeof bound === "number")) {
      throw new Error("its column is text, and a bound is a number. Correct the column, or quote the bound");
    }
    // As text, 20 would be above 100, and any word above 0.
    if (areNumbers(bounds)) {
      const numerically = beyond(
        `CAST(${expression} AS ${dialect.types.double})`,
        (bound) => `(${Number(bound)})`,
      );
      return `CASE WHEN ${dialect.matches(expression, NUMERAL)} THEN ${numerically.join(" OR ")} ELSE ${expression} IS NOT NULL END`;
    }
  }
  const [isTime, isText] = [dialect.kindOf(type) === "time", dialect.kindOf(type) === "text"];
  for (const bound of boundsOf(bounds).map(String)) {
    if (isTime && YEAR_LAST.test(bound))
      throw new Error(`engines differ on which part of ${bound} is the month. Write it as YYYY-MM-DD`);
    if (!isText && /^nan$/i.test(bound)) throw new Error("NaN is no bound");
  }
  const sides = beyond(expression, (bound) => dialect.literal(bound, type));
  return [...sides, isNoNumber(scope, expression, type, bounds)].filter(Boolean).join(" OR ");
}
