import { pino, stdSerializers } from "pino";

function serializeError(error: unknown): unknown {
  if (!(error instanceof Error)) return error;
  // Drivers attach their client, and so its password, to errors: keep the known fields alone.
  const { type, message, stack } = stdSerializers.err(error);
  return { type, message, stack };
}

export const log = pino(
  { level: process.env.TIDEGATE_LOG_LEVEL ?? "warn", base: null, serializers: { err: serializeError } },
  process.stderr,
);
