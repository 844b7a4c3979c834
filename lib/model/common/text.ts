import { invalid } from "./errors";

export function encodingOf(bytes: Uint8Array): string {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return "utf-16le";
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return "utf-16be";
  // Every format that we read starts with an ASCII character, whose other byte in UTF-16 is zero.
  if (bytes[0] !== 0 && bytes[1] === 0) return "utf-16le";
  if (bytes[0] === 0 && bytes[1] !== 0) return "utf-16be";
  return "utf-8";
}

/** Decodes a file as people save it: UTF-8 or UTF-16, with or without a byte-order mark. */
export function decodeText(bytes: Uint8Array, what: string): string {
  const encoding = encodingOf(bytes);
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    throw invalid(`${what} is not valid ${encoding.toUpperCase()} text. Save it as UTF-8.`);
  }
}

/** Replaces the characters that Postgres cannot store: NUL and halves of a surrogate pair. */
export function storable(text: string): string {
  return text.replace(/\0|\p{Surrogate}/gu, "\uFFFD");
}

/** JSON that Postgres can take apart. A number that is not finite becomes null. */
export function storableJson(value: unknown): string {
  return JSON.stringify(value, (_, item: unknown) => (typeof item === "string" ? storable(item) : item));
}

export function truncate(text: string, length: number): string {
  return text.length <= length ? text : `${storable(text.slice(0, length - 1))}…`;
}

/** "1 row", "1,200 rows". */
export function plural(count: number, noun: string): string {
  return `${count.toLocaleString("en-US")} ${noun}${count === 1 ? "" : "s"}`;
}

export const namesOf = (items: readonly { name: string }[] = []): string[] => items.map(({ name }) => name);

/** Names in a message: "`a`, `b` and 3 more". */
export function listNames(names: readonly string[], most = 8): string {
  const shown = names.slice(0, most).map((name) => `\`${name}\``);
  if (names.length > most) shown.push(`${names.length - most} more`);
  return shown.length < 2 ? shown.join("") : `${shown.slice(0, -1).join(", ")} and ${shown.at(-1)}`;
}
