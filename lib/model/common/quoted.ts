// A store's error can quote a value from the data. Whoever hears it does not know whether that is sensitive, and
// it may become so later. So such text is kept between ‹ and ›, and can be taken out of any message at any time.

/** Stands for a value that must not be shown. */
export const MASK = "••••";

const NAME = '"[^"]{1,200}"';
const TYPE = String.raw`(?:type )?(?:double precision|character varying|time\w* with(?:out)? time zone|[\w.]+)(?:\(\d+(?:,\d+)?\))?`;

/** The parts of well-known errors that say what went wrong, and hold no value. */
const CAUSE = new RegExp(
  [
    `invalid input (?:syntax|value) for (?:enum )?${TYPE}`,
    `(?:is )?out of range for ${TYPE}`,
    `value too long for ${TYPE}`,
    "(?:date/time|date|time|interval) field value out of range",
    "(?:smallint|integer|bigint|date|timestamp|interval) out of range",
    "malformed (?:array|record|range) literal",
    "invalid (?:byte sequence|regular expression)",
    "numeric field overflow",
    "[Dd]ivision by zero",
    `duplicate key value violates unique constraint ${NAME}`,
    `conflicting key value violates exclusion constraint ${NAME}`,
    `could not create unique index ${NAME}`,
    `null value in column ${NAME}(?: of relation ${NAME})? violates not-null constraint`,
    `(?:new row for relation|insert or update on table|update or delete on table) ${NAME} violates (?:check|foreign key) constraint ${NAME}(?: on table ${NAME})?`,
    `no partition of relation ${NAME} found for row`,
    String.raw`column (?:${NAME}|[\w.]+)(?: of relation ${NAME})? does not exist`,
    String.raw`permission denied for (?:table|view|schema|sequence|function) \w+`,
    "canceling statement due to \\w+ timeout",
    "deadlock detected",
    "[Cc]onnection (?:refused|reset)|timed out|[Oo]ut of memory|[Nn]o space left on device",
    "(?:Conversion|Invalid Input|Out of Range) Error",
    String.raw`\b[A-Z][A-Za-z]{1,60}(?:Error|Exception)(?=:)`,
  ].join("|"),
  "g",
);
const MOST_CAUSES = 3;

/** An error's text less all that may be a value. */
export function causeOf(text: string): string {
  const causes = [...new Set(text.slice(0, 10_000).match(CAUSE))].slice(0, MOST_CAUSES);
  return causes[0] === text ? text : [...causes, MASK].join(": ");
}

/** Marks text that may quote a value. `source` says where it arose, for when the text itself must go. */
export function quoted(text: string, source?: string): string {
  const cause = causeOf(text);
  if (cause === text) return text;
  return `‹${text.replace(/[‹›]/g, "'")}›${source && cause === MASK ? ` (${source})` : ""}`;
}

export const hasQuoted = (text: string): boolean => text.includes("‹");

/** A message less the values that it quotes. One that was cut short may lack the closing mark. */
export function withoutQuoted(text: string): string {
  return text.replace(/‹([^›]*)›?/g, (_, inside: string) => causeOf(inside));
}

/** Release 0.1.0 set no marks. In its messages, the store's words are all that follows one of these. */
export const UNMARKED_LEAD =
  "(refuses these rows|did not make the change|could not run|could not run again|could not seal the branch): ";

/** As `withoutQuoted`, for a stored message of any release. */
export function eraseQuoted(text: string): string {
  if (hasQuoted(text) || text.includes(MASK)) return withoutQuoted(text);
  const lead = new RegExp(UNMARKED_LEAD).exec(text);
  if (!lead) return text;
  const start = lead.index + lead[0].length;
  const words = text.slice(start).replace(/\.$/, "");
  // Tidegate's own explanations begin like this, and quote nothing.
  return /^(?:it|its|the table|more than) /.test(words) ? text : `${text.slice(0, start)}${causeOf(words)}.`;
}

type PostgresError = Error & { code?: unknown; routine?: string; where?: string; position?: string };

/** Data exceptions, and errors of procedural languages and foreign servers. */
const DATA_FAULT = /^(22|P0|2F|38|39|HV)/;
const IN_FUNCTION = /function (?!inline_code_block)("[^"]+"|[^\s(]+)/;

/** An error's message, marked if it comes from Postgres and may quote a value. */
export function markedMessage({ message, code, routine, where = "", position }: PostgresError): string {
  // An error with a position is about the statement's own text.
  if (typeof code !== "string" || !routine || position) return message;
  // A function can raise any text under any code. Only Tidegate itself sends DO blocks.
  const inFunction = IN_FUNCTION.exec(where)?.[1];
  if (inFunction) return quoted(message, `from ${inFunction}(), SQLSTATE ${code}`);
  if (routine === "exec_stmt_raise") return message;
  // A cast to a name or a search query fails with the code of a statement's error, and has no position.
  const isLookup = /^(42601|42602)$/.test(code);
  return DATA_FAULT.test(code) || isLookup ? quoted(message, `SQLSTATE ${code}`) : message;
}
