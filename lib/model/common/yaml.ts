import {
  Alias,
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
  Parser,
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

type Total = { aliases: number; characters: number };
type Anchor = Total & { depth: number; node: Anchored };
type Anchored = NonNullable<ReturnType<Alias["resolve"]>>;

/** Leaves the library one anchor to search, in place of the whole document. */
function tie(alias: Alias, source: Anchored | undefined): void {
  const aliasResolveCache = source ? [source] : [];
  alias.resolve = (document, context) =>
    context ? Alias.prototype.resolve.call(alias, document, { ...context, aliasResolveCache }) : source;
}

/**
 * Adds what a document comes to with its aliases written out to `total`, ties each alias to its anchor, and
 * notes keys that repeat. The library's own searches for those take time by the square of their number.
 */
function examine(document: Document.Parsed, total: Total): void {
  // Null while a node's own content is being read.
  const anchors = new Map<string, Anchor | null>();
  const walk = (node: unknown, above: number): number => {
    if (isPair(node)) return Math.max(walk(node.key, above), walk(node.value, above));
    if (!isNode(node)) return 0;
    const offset = node.range?.[0] ?? 0;
    const before = { ...total };
    let depth = 0;
    if (node.anchor) anchors.set(node.anchor, null);
    if (isAlias(node)) {
      const source = anchors.get(node.source);
      // An anchor that holds itself never ends.
      total.aliases += source === null ? Infinity : 1 + (source?.aliases ?? 0);
      total.characters += source?.characters ?? 0;
      depth = source?.depth ?? 0;
      tie(node, source?.node);
    } else if (isCollection(node)) {
      const keys = new Set<unknown>();
      for (const item of node.items) {
        depth = Math.max(depth, walk(item, above + 1));
        if (!isPair(item) || !isScalar(item.key)) continue;
        const at = item.key.range?.[0] ?? offset;
        if (keys.has(item.key.value) && document.errors.length === 0)
          document.errors.push(new YAMLParseError([at, at + 1], "DUPLICATE_KEY", "Map keys must be unique"));
        keys.add(item.key.value);
      }
      depth++;
    } else total.characters += node.source?.length ?? 0;
    // What the least of values takes as a line of a file.
    total.characters += 16;

    if (total.aliases > YAML_LIMITS.aliases)
      throw new YamlLimitError(`alias limit of ${YAML_LIMITS.aliases}`, offset);
    if (total.characters > YAML_LIMITS.characters)
      throw new YamlLimitError(
        `limit of ${YAML_LIMITS.characters} characters with aliases written out`,
        offset,
      );
    if (above + depth > YAML_LIMITS.nesting) throw tooDeep(offset);
    if (!isAlias(node) && node.anchor && anchors.get(node.anchor) === null) {
      const [aliases, characters] = [total.aliases - before.aliases, total.characters - before.characters];
      anchors.set(node.anchor, { aliases, characters, depth, node });
    }
    return depth;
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

/** The content of a document from `parseYaml`, which has counted its aliases already. */
export const contentOf = (document: Document): unknown => document.toJS({ maxAliasCount: -1 });

/** The parser's message, and what pasting from a chat or a web page may have left in the text. */
export function explainYamlFault(message: string, text: string): string {
  if (/^\s*```/.test(text)) return `${message}. Remove the Markdown fence around it`;
  const at = text.search(/(?:^ *-?|:)\u00a0/m);
  if (at < 0) return message;
  return `${message}. Replace the no-break space on line ${text.slice(0, at).split("\n").length} with a space`;
}
