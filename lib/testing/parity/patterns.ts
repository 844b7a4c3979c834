import { fromEcma } from "@/lib/model/pipelines/ecma-pattern";
import type { Engine } from "@/lib/stores/store";
import { testLimits } from "../lake-files";

const PATTERNS = String.raw`
  \bAB\b ^\bé ^\d+$ ^\w+$ ^\W$ \s ^\S+$ ^.+$ ^[^]+$ ^[\s\S]$ ^a$ ^[\w-.]+$ ^[a\-z]$ ^[&&[]+$ [[:alpha:]]
  ^[^\d\s]+$ ^(?<n>a|AB)+?$ a{,2} ^a{1,2}?$ \x41\u0042 \/|\. [\b] ^[+--]$ \n$ ^(?:|a)$ ^'$`
  .trim()
  .split(/\s+/);

// biome-ignore format: a list
const VALUES = ["AB", "ABC", "éABé", "é", "12", "١٢", "a", "a\n", "a\rb", "\u00a0", "\u0085", "a-b.c", "-", ",", "&[", ":]",
  "a{,2}", "\b", "'", ""];

/** For each pattern, the values in which JavaScript finds a match. */
export const MATCHES = PATTERNS.map((pattern) => [
  pattern,
  VALUES.filter((value) => new RegExp(pattern).test(value)),
]);

export async function matchesOn({ dialect, query }: Engine) {
  const tests = PATTERNS.map((pattern) => dialect.matches("value", fromEcma(pattern, dialect.regexFlavor)));
  const given = VALUES.map((value, at) => `(${at}, ${dialect.literal(value, "varchar")})`);
  const { rows } = await query(
    `SELECT ${tests.map((test) => `CASE WHEN ${test} THEN 1 END`)} FROM (VALUES ${given}) AS given (place, value) ORDER BY place`,
    testLimits(),
  );
  return PATTERNS.map((pattern, column) => [pattern, VALUES.filter((_, row) => rows[row]?.[column])]);
}
