import { AppError, messageOf } from "@/lib/model/common/errors";
import { hasAnswered, note, printJson } from "./client/terminal";
import { createProgram } from "./program";

let wantsJson = false;
const program = createProgram().hook("preAction", (_, command) => {
  wantsJson = command.opts().json === true;
});

try {
  await program.parseAsync();
} catch (error) {
  const message = messageOf(error);
  note(message);
  // Standard output holds one JSON value, so an error takes its place only where there is no answer.
  if (wantsJson && !hasAnswered())
    printJson({ error: { code: error instanceof AppError ? error.code : "error", message } });
  // Exiting at once would cut short an answer that a pipe has not yet taken.
  process.stdout.write("", () => process.exit(1));
}
