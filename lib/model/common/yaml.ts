import {
  type Alias,
  Composer,
  CST,
  type Document,
  isAlias,
  isCollection,
  isNode,
  isPair,
  isScalar,
  Lexer,
  type LineCounter,
  type Node,
  Parser,
  visit,
  YAMLParseError,
} from "yaml";

/** Aliases and characters are counted as if every alias were written out. */
export const YAML_LIMITS = {
  tokens: 300_000,
  nesting: 64,
  documents: 1000,
  aliases: 10_000,
  characters: 16e6,
};

/** Why a text is not read at all. */
export class YamlLimitError extends Error {
  constructor(
    limit: string,
    readonly offset: number,
  ) {
    super(`past the ${limit}`);
  }
}

const tooDeep = (offset: number) =>
  new YamlLimitError(`nesting limit of ${YAML_LIMITS.nesting} levels`, offset);

/** Counts as the text is cut up, since the syntax tree takes a hundred times the room of the text. */
function* tokensOf(text: string, lineCounter?: LineCounter): Generator<CST.Token> {
  const parser = new Parser(lineCounter?.addNewLine);
  lineCounter?.addNewLine(0);
  let tokens = 0;
  for (const lexeme of new Lexer().lex(text)) {
    const isCounted = lexeme !== CST.SCALAR && lexeme !== " ";
    if (isCounted && ++tokens > YAML_LIMITS.tokens)
      throw new YamlLimitError(`limit of ${YAML_LIMITS.tokens} YAML tokens`, parser.offset);
    yield* parser.next(lexeme);
    // The stack also holds the document, and the scalar at hand.
    if (parser.stack.length > YAML_LIMITS.nesting + 2) throw tooDeep(parser.offset);
  }
  yield* parser.end();
}

type Total = Record<"aliases" | "characters", number>;

/** What each alias stands for. */
const sources = new WeakMap<Alias, Node | undefined>();

const TOTALS = {
  aliases: `alias limit of ${YAML_LIMITS.aliases}`,
  characters: `limit of ${YAML_LIMITS.characters} characters with aliases written out`,
};

/**
 * Adds what a document comes to with its aliases written out to `total`, and notes keys that repeat. The library's
 * own search for those takes time by the square of their number.
 */
function examine(document: Document.Parsed, total: Total): void {
  const anchors = new Map<string, Node>();
  /** `via` is the offset of the alias that is being written out. */
  const walk = (node: unknown, depth: number, via?: number): void => {
    if (isPair(node)) for (const part of [node.key, node.value]) walk(part, depth, via);
    if (!isNode(node)) return;
    const offset = via ?? node.range?.[0] ?? 0;
    const add = (name: keyof Total, amount: number): void => {
      total[name] += amount;
      if (total[name] > YAML_LIMITS[name]) throw new YamlLimitError(TOTALS[name], offset);
    };
    if (node.anchor && via === undefined) anchors.set(node.anchor, node);
    // 16 is what the least of values takes as a line of a file.
    add("characters", 16 + ((isScalar(node) && node.source?.length) || 0));
    if (isAlias(node)) {
      add("aliases", 1);
      if (via === undefined) sources.set(node, anchors.get(node.source));
      walk(sources.get(node), depth, offset);
    } else if (isCollection(node)) {
      if (depth === YAML_LIMITS.nesting) throw tooDeep(offset);
      const keys = new Set<unknown>();
      for (const item of node.items) {
        walk(item, depth + 1, via);
        if (!isPair(item) || !isScalar(item.key)) continue;
        const at = item.key.range?.[0] ?? offset;
        if (keys.has(item.key.value) && document.errors.length === 0)
          document.errors.push(new YAMLParseError([at, at + 1], "DUPLICATE_KEY", "Map keys must be unique"));
        keys.add(item.key.value);
      }
    }
  };
  walk(document.contents, 0);
}

/** At least one document, each with its own `errors`. Throws a `YamlLimitError`. */
export function parseYaml(text: string, lineCounter?: LineCounter): Document.Parsed[] {
  const composer = new Composer({ merge: true, uniqueKeys: false, logLevel: "error" });
  const documents: Document.Parsed[] = [];
  const total = { aliases: 0, characters: 0 };
  // A damaged file can have an error at every token, and their stack traces would take seconds.
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = 0;
  try {
    for (const document of composer.compose(tokensOf(text, lineCounter), true, text.length)) {
      if (documents.push(document) > YAML_LIMITS.documents)
        throw new YamlLimitError(`limit of ${YAML_LIMITS.documents} YAML documents`, document.range[0]);
      examine(document, total);
    }
    return documents;
  } finally {
    Error.stackTraceLimit = stackTraceLimit;
  }
}

/** The content of a document from `parseYaml`. Its aliases get written out: the library would search for each. */
export function contentOf(document: Document): unknown {
  visit(document, { Alias: (_, alias) => sources.get(alias) });
  return document.toJS({ maxAliasCount: -1 });
}

/** The parser's message, and what pasting from a chat or a web page may have left in the text. */
export function explainYamlFault(message: string, text: string): string {
  if (/^\s*```/.test(text)) return `${message}. Remove the Markdown fence around it`;
  const at = text.search(/(?:^ *-?|:)\u00a0/m);
  if (at < 0) return message;
  return `${message}. Replace the no-break space on line ${text.slice(0, at).split("\n").length} with a space`;
}
