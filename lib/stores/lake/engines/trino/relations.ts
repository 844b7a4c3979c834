import { notOneQuery } from "../limits";

/** Where a statement names a table. */
export type Relation = { parts: string[]; start: number; end: number; hasAlias: boolean };

/** `word` is a bare word in upper case, or a sign. `name` is set for what could be an identifier. */
type Token = { word: string; name?: string; start: number; end: number };

const TOKEN = /--[^\r\n]*|\/\*.*?\*\/|'(?:[^']|'')*'|"(?:[^"]|"")*"|\w+|\S/gs;

const QUERY_STARTS = ["SELECT", "WITH", "VALUES"];
const FROM_ENDS = "WHERE GROUP HAVING WINDOW ORDER OFFSET LIMIT FETCH UNION INTERSECT EXCEPT".split(" ");
const NOT_ALIASES = [
  ...FROM_ENDS,
  ..."JOIN INNER LEFT RIGHT FULL CROSS NATURAL ON USING TABLESAMPLE MATCH_RECOGNIZE FOR".split(" "),
];

function tokenize(sql: string): Token[] {
  const tokens: Token[] = [];
  for (const { 0: source, index: start } of sql.matchAll(TOKEN)) {
    if (/^(--|\/\*)/.test(source)) continue;
    const place = { start, end: start + source.length };
    if (/^".+"$/s.test(source))
      tokens.push({ ...place, word: "", name: source.slice(1, -1).replaceAll('""', '"') });
    else if (!/^[a-z_]/i.test(source)) tokens.push({ ...place, word: source });
    else
      tokens.push({ ...place, word: tokens.at(-1)?.word === "." ? "" : source.toUpperCase(), name: source });
  }
  return tokens;
}

/** Reads a statement bracket by bracket. It knows only as much grammar as tells a table's name from another. */
class Scanner {
  readonly relations: Relation[] = [];
  #at = 0;

  constructor(private readonly tokens: Token[]) {}

  #peek(ahead = 0): Token | undefined {
    return this.tokens[this.#at + ahead];
  }

  #take(word: string): boolean {
    const isNext = this.#peek()?.word === word;
    if (isNext) this.#at += 1;
    return isNext;
  }

  /** A WITH clause, if one is next. Gives the names that are defined from there on. */
  #definitions(outer: string[]): string[] {
    if (!this.#take("WITH")) return outer;
    const defined = [...outer];
    const isRecursive = this.#take("RECURSIVE");
    do {
      const name = this.tokens[this.#at++]?.name?.toLowerCase() ?? "";
      if (this.#take("(")) this.group([]);
      // WITH can also set session properties, or define a function.
      if (!this.#take("AS") || !this.#take("(")) throw notOneQuery();
      this.group(isRecursive ? [...defined, name] : defined);
      defined.push(name);
    } while (this.#take(","));
    return defined;
  }

  #relation(defined: string[]): void {
    if (this.#take("(")) {
      this.group(defined, true);
      return;
    }
    const first = this.#peek();
    // UNNEST and LATERAL are followed by a bracket.
    if (first?.name === undefined || this.#peek(1)?.word === "(") return;
    const parts: Token[] = [];
    do parts.push(this.tokens[this.#at++] ?? first);
    while (this.#take("."));
    if (parts.length === 1 && defined.includes(first.name.toLowerCase())) return;
    const next = this.#peek();
    this.relations.push({
      parts: parts.map(({ name = "" }) => name),
      start: first.start,
      end: (parts.at(-1) ?? first).end,
      hasAlias: next?.name !== undefined && !NOT_ALIASES.includes(next.word),
    });
  }

  /** Up to a closing bracket, or the end. `isRelation`: the bracket stands where a table could. */
  group(outer: string[], isRelation = false): void {
    let isQuery = false;
    let isInFrom = isRelation && !QUERY_STARTS.includes(this.#peek()?.word ?? "");
    const defined = this.#definitions(outer);
    if (isInFrom) this.#relation(defined);
    while (this.#peek()) {
      const { word } = this.tokens[this.#at++] as Token;
      if (word === ")" || word === "]") return;
      if (word === "(" || word === "[") this.group(defined);
      if (word === "SELECT") isQuery = true;
      if (FROM_ENDS.includes(word)) isInFrom = false;
      // FROM also occurs in EXTRACT(… FROM …) and IS DISTINCT FROM.
      const startsFrom = word === "FROM" && isQuery && this.#peek(-2)?.word !== "DISTINCT";
      isInFrom ||= startsFrom;
      if (startsFrom || word === "JOIN" || (word === "," && isInFrom)) this.#relation(defined);
    }
  }

  get isFinished(): boolean {
    return !this.#peek();
  }
}

/** The tables that a statement names, in order. Throws unless it is one query. */
export function relationsIn(sql: string): Relation[] {
  const tokens = tokenize(sql);
  const words = tokens.map(({ word }) => word);
  if (!QUERY_STARTS.includes(words.find((word) => word !== "(") ?? "") || words.includes(";"))
    throw notOneQuery();
  // A table function can pass any statement on to another database.
  if (words.includes("TABLE")) throw new Error("it may not use TABLE, nor a table function");
  const scanner = new Scanner(tokens);
  scanner.group([]);
  if (!scanner.isFinished) throw new Error("it closes a bracket that it did not open");
  return scanner.relations;
}
