import type { z } from "zod";
import { invalid } from "./errors";
import { storable, truncate } from "./text";

export const MAX_NESTING = 64;

/** `tables[0].checks[2].column` */
export function formatPath(path: readonly PropertyKey[]): string {
  return path
    .map((part, index) => (typeof part === "number" ? `[${part}]` : `${index ? "." : ""}${String(part)}`))
    .join("");
}

function refuseUnstorable(value: unknown, path: PropertyKey[], what: string): void {
  if (path.length > MAX_NESTING) throw invalid(`${what} is past the nesting limit of ${MAX_NESTING} levels.`);
  if (typeof value === "string" && storable(value) !== value) {
    const place = storable(formatPath(path)) || what;
    throw invalid(`${place} holds a NUL character or broken Unicode, which cannot be stored.`);
  }
  if (typeof value !== "object" || value === null) return;
  for (const [key, item] of Object.entries(value)) {
    refuseUnstorable(key, path, what);
    refuseUnstorable(item, [...path, Array.isArray(value) ? Number(key) : key], what);
  }
}

/** Parses input from outside, or throws a 400 that names each place that is wrong. */
export function validate<Schema extends z.ZodType>(
  schema: Schema,
  input: unknown,
  what: string,
): z.output<Schema> {
  refuseUnstorable(input, [], what);
  const parsed = schema.safeParse(input, {
    error: (issue) =>
      issue.code === "invalid_type" && issue.input === undefined ? "is required" : undefined,
  });
  if (parsed.success) return parsed.data;
  const faults = parsed.error.issues
    .slice(0, 10)
    .map(({ path, message }) => truncate(path.length ? `${formatPath(path)}: ${message}` : message, 400));
  throw invalid(`${what} is not valid. ${faults.join("; ")}`);
}
