// ECMA-262 is the syntax of JSON Schema and of data contracts. Postgres, RE2 and Java each read `\b`,
// `\d`, `.` or `$` in a way of their own, so every such part is spelt out in what all of them share.

/** What an engine's regular expressions do not share with the others'. */
export type RegexFlavor = {
  /** Matches at the very end alone, not before a last line break. */
  end: string;
  /** Matches between an ASCII word character and anything else. Without it, look-around is used. */
  wordBoundary?: string;
};

export class UnportablePattern extends Error {}

/** Postgres counts no further. */
const MOST_REPEATS = 255;

const SETS: Record<string, string> = {
  d: "0-9",
  w: "A-Za-z0-9_",
  s: "\t-\r \u00a0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000\ufeff",
};
const CONTROLS: Record<string, string> = { t: "\t", n: "\n", v: "\v", f: "\f", r: "\r", b: "\b" };
const WORD = `[${SETS.w}]`;
const BOUNDARY_BY_LOOK_AROUND = `(?:(?<=${WORD})(?!${WORD})|(?<!${WORD})(?=${WORD}))`;

const CHARACTER = String.raw`\\x[\da-fA-F]{2}|\\u[\da-fA-F]{4}|\\?[^]`;
const MEMBER = new RegExp(`(${CHARACTER})(?:-(${CHARACTER}))?`, "gu");
const TOKEN = new RegExp(
  String.raw`\[(?:\\[^]|[^\]\\])*\]|\(\?(?:<?[=!]|<\w+>|[^])|(?:[*+?]|\{\d+(?:,\d*)?\})\??|${CHARACTER}`,
  "gu",
);

function refuse(part: string): never {
  throw new UnportablePattern(`holds ${part}, which not every engine can match`);
}

function character(token: string): string {
  const escaped = token.startsWith("\\") ? token.slice(1) : undefined;
  const isCode = escaped && /^[xu]./.test(escaped);
  const plain = isCode ? String.fromCharCode(Number.parseInt(escaped.slice(1), 16)) : (escaped ?? token);
  const control =
    escaped && !isCode && /^[A-Za-z\d]$/.test(escaped) && (CONTROLS[escaped] ?? refuse(`\`${token}\``));
  if (/[\0\p{Cs}]/u.test(plain)) refuse("NUL, or half of a character");
  return control || plain.replace(/[$&()*+\-.?[\\\]^{|}]/, "\\$&");
}

const setOf = (token: string): string | undefined =>
  token.startsWith("\\") ? SETS[token.slice(1)] : undefined;

function characterClass(token: string): string {
  if (/^\[(\^|\\s\\S|\\S\\s|\\d\\D|\\w\\W)\]$/.test(token)) return ".";
  const negation = token.startsWith("[^") ? "^" : "";
  const members = token.slice(1 + negation.length, -1) || refuse("`[]`");
  const spelt = members.replace(MEMBER, (_, from: string, to?: string) => {
    const [first, last] = [setOf(from) ?? character(from), to && (setOf(to) ?? character(to))];
    // Beside a set, as in [\w-.], a hyphen is itself.
    return to ? `${first}${setOf(from) || setOf(to) ? "\\-" : "-"}${last}` : first;
  });
  return `[${negation}${spelt}]`;
}

function spell(token: string, { end, wordBoundary = BOUNDARY_BY_LOOK_AROUND }: RegexFlavor): string {
  if (/^[()|^]$/.test(token)) return token;
  if (token === "$") return end;
  if (token === ".") return "[^\n\r\u2028\u2029]";
  if (token === "\\b") return wordBoundary;
  if (token.startsWith("[")) return characterClass(token);
  if (/^\\[dws]$/i.test(token)) return `[${/[DWS]/.test(token) ? "^" : ""}${setOf(token.toLowerCase())}]`;
  if (/^\(\?(:|<\w+>)$/.test(token)) return "(?:";
  if (token.startsWith("(?")) refuse(/[=!]$/.test(token) ? "a look-around" : `\`${token}\``);
  if (!/^([*+?]|\{\d)/.test(token)) return character(token);
  if (token.match(/\d+/g)?.some((count) => Number(count) > MOST_REPEATS))
    refuse(`a count above ${MOST_REPEATS}`);
  // A lazy repeat changes where a match ends, but not whether there is one.
  return token.replace(/(?<=.)\?$/, "");
}

/** The same pattern for an engine whose dot matches a line break. Throws `UnportablePattern`. */
export function fromEcma(pattern: string, flavor: RegexFlavor): string {
  try {
    new RegExp(pattern);
  } catch {
    throw new UnportablePattern("is not a regular expression of ECMA-262");
  }
  return pattern.replace(TOKEN, (token) => spell(token, flavor));
}

/** Why a pattern cannot mean the same on every engine, if it cannot. */
export function ecmaFault(pattern: string): string | undefined {
  try {
    fromEcma(pattern, { end: "$" });
    return undefined;
  } catch (error) {
    if (error instanceof UnportablePattern) return error.message;
    throw error;
  }
}
