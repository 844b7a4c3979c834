import { pino, stdSerializers } from "pino";
import { messageOf } from "@/lib/model/common/errors";
import { withoutQuoted } from "@/lib/model/common/quoted";
import { setting } from "./settings.mjs";

function serializeError(error: unknown): unknown {
  if (!(error instanceof Error)) return error;
  // Drivers attach their client, and so its password, to errors: keep the known fields alone.
  const { type, message, stack } = stdSerializers.err(error);
  // Whether a quoted value is sensitive is not known here, so the log takes none.
  const cause = withoutQuoted(messageOf(error));
  const clean = (text: string): string => withoutQuoted(text.replace(error.message, () => cause));
  return { type, message: clean(message), stack: clean(stack) };
}

export const log = pino(
  { level: setting("TIDEGATE_LOG_LEVEL"), base: null, serializers: { err: serializeError } },
  process.stderr,
);
