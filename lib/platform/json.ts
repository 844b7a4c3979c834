import { invalid } from "@/lib/model/common/errors";
import { endOfString } from "./json-limits";

type Fault = { cause: string; at: number };

const SPACE = /[ \t\r\n]*/y;
const LITERAL = /true|false|null|-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?/y;

function faultInString(text: string, start: number, end: number): Fault | undefined {
  try {
    JSON.parse(text.slice(start, end + 1));
    return undefined;
  } catch {
    const cause =
      end === text.length ? "a string is never closed" : "a string has a bad escape or a raw line break";
    return { cause, at: start };
  }
}

/** Builds nothing and does not recurse, so a long or a deep text costs no memory. */
function findFault(text: string): Fault | undefined {
  const closers: string[] = [];
  let expected: "a value" | "a key" | "`:`" | "more" = "a value";
  let isEmpty = false;
  for (let at = 0; ; at++) {
    SPACE.lastIndex = at;
    SPACE.test(text);
    at = SPACE.lastIndex;
    const [character, closer] = [text[at], closers.at(-1)];
    const mayClose = isEmpty || expected === "more";
    isEmpty = false;
    if (mayClose && character === closer) {
      if (!closers.pop()) return undefined;
      expected = "more";
    } else if (expected === "more") {
      if (!closer) return { cause: "more text follows its end", at };
      if (character !== ",") return { cause: `\`,\` or \`${closer}\` is expected`, at };
      expected = closer === "}" ? "a key" : "a value";
    } else if (expected === "`:`" && character === ":") expected = "a value";
    else if (expected !== "`:`" && character === '"') {
      const end = endOfString(text, at);
      const fault = faultInString(text, at, end);
      if (fault) return fault;
      at = end;
      expected = expected === "a key" ? "`:`" : "more";
    } else if (expected === "a value" && (character === "[" || character === "{")) {
      closers.push(character === "[" ? "]" : "}");
      expected = character === "[" ? "a value" : "a key";
      isEmpty = true;
    } else {
      LITERAL.lastIndex = at;
      if (expected !== "a value" || !LITERAL.test(text)) return { cause: `${expected} is expected`, at };
      at = LITERAL.lastIndex - 1;
      expected = "more";
    }
  }
}

function placeOf(text: string, offset: number): string {
  let line = 1;
  let start = 0;
  for (let at = 0; at < offset; at++) {
    if (text[at] !== "\n" && (text[at] !== "\r" || text[at + 1] === "\n")) continue;
    line++;
    start = at + 1;
  }
  return `line ${line}, column ${offset - start + 1}`;
}

/** Where and why `text` is not JSON. V8's own message often has no position, and quotes the input. */
export function describeJsonFault(text: string): string | undefined {
  if (text.trim() === "") return "it is empty at line 1, column 1";
  const fault = findFault(text);
  return fault && `${fault.cause} at ${placeOf(text, fault.at)}`;
}

export function parseJson(text: string, what: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    throw invalid(`${what} is not valid JSON: ${describeJsonFault(text)}.`);
  }
}
