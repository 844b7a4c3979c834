import { markedMessage } from "./quoted";

/** A failure that the caller caused or can act on. Its message is safe to show. */
export class AppError extends Error {
  constructor(
    readonly status: number,
    readonly code: string,
    message: string,
    readonly headers: Record<string, string> = {},
  ) {
    super(message);
  }
}

export const invalid = (message: string): AppError => new AppError(400, "invalid", message);
export const unauthenticated = (message: string): AppError => new AppError(401, "unauthenticated", message);
export const forbidden = (message: string): AppError => new AppError(403, "forbidden", message);
export const notFound = (message: string): AppError => new AppError(404, "not_found", message);
export const conflict = (code: string, message: string): AppError => new AppError(409, code, message);
export const tooLarge = (message: string): AppError => new AppError(413, "too_large", message);
export const unavailable = (message: string, retryAfterSeconds = 2): AppError =>
  new AppError(503, "unavailable", message, { "retry-after": String(retryAfterSeconds) });

export function messageOf(error: unknown): string {
  // Node reports a refused connection to a name with several addresses as an error with no message.
  if (error instanceof AggregateError && !error.message) return messageOf(error.errors[0]);
  return error instanceof Error ? markedMessage(error) : String(error);
}
