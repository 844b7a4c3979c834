import { printParseErrorCode, visit } from "jsonc-parser";
import { invalid } from "./errors";

/** Where and why `text` is not JSON. V8's own message often has no position, and quotes the input. */
export function describeJsonFault(text: string): string {
  if (text.trim() === "") return "it is empty at line 1, column 1";
  const stop = new Error();
  let fault = "it nests too deeply";
  try {
    visit(
      text,
      {
        onError(code, _offset, _length, line, column) {
          const cause = printParseErrorCode(code).replace(/\B(?=[A-Z])/g, " ");
          fault = `${cause.toLowerCase()} at line ${line + 1}, column ${column + 1}`;
          throw stop;
        },
      },
      { disallowComments: true },
    );
  } catch (error) {
    if (error !== stop && !(error instanceof RangeError)) throw error;
  }
  return fault;
}

export function parseJson(text: string, what: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    throw invalid(`${what} is not valid JSON: ${describeJsonFault(text)}.`);
  }
}
