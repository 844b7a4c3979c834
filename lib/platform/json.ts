import { printParseErrorCode, visit } from "jsonc-parser";
import { invalid } from "@/lib/model/common/errors";

/** The library takes room for each escape in a string, so a text with more is refused without a place. */
const MOST_ESCAPES = 1_000_000;

/** Where and why `text` is not JSON. V8's own message often has no position, and quotes the input. */
export function describeJsonFault(text: string): string | undefined {
  if (text.split("\\", MOST_ESCAPES).length === MOST_ESCAPES) return undefined;
  let fault: string | undefined;
  try {
    visit(
      text,
      {
        onError(code, _offset, _length, line, column) {
          const cause = printParseErrorCode(code).replace(/(?<=[a-z])(?=[A-Z])/g, " ");
          fault = `${cause.toLowerCase()} at line ${line + 1}, column ${column + 1}`;
          throw new SyntaxError(fault);
        },
      },
      { disallowComments: true },
    );
  } catch {
    // Throwing is the only way to stop at the first fault.
  }
  return fault;
}

export function parseJson(text: string, what: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    const fault = describeJsonFault(text);
    throw invalid(`${what} is not valid JSON${fault ? `: ${fault}` : ""}.`);
  }
}
