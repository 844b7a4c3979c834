import fc from "fast-check";
import { AppError } from "@/lib/model/common/errors";

/** The same text as editors and Windows tools save it. */
export function savedForms(text: string): [name: string, bytes: Buffer][] {
  const crlf = text.replace(/\r?\n/g, "\r\n");
  return [
    ["a byte-order mark", Buffer.from(`\ufeff${text}`)],
    ["CRLF", Buffer.from(crlf)],
    ["UTF-16LE", Buffer.from(`\ufeff${crlf}`, "utf16le")],
    ["UTF-16BE", Buffer.from(`\ufeff${text}`, "utf16le").swap16()],
  ];
}

const ODD_TEXT = ["", " ", "\0", "\ud800", "constructor", "__proto__", "{{ x }}", "a\nb: c", "x".repeat(300)];
const oddValue = fc.oneof(
  fc.constantFrom<unknown>(undefined, null, true, -1, 0.5, 1e300, [], {}, [null], [[]], { toString: 1 }),
  fc.constantFrom(...ODD_TEXT),
  fc.jsonValue({ maxDepth: 2 }),
);

/** Every object or list inside a value, with each of its keys. */
function slotsOf(value: unknown): [Record<string, unknown>, string][] {
  if (typeof value !== "object" || value === null) return [];
  const holder = value as Record<string, unknown>;
  return Object.keys(holder).flatMap((key) => [[holder, key], ...slotsOf(holder[key])]);
}

/** A file's JSON with a few values removed or replaced, or with a stretch of its bytes overwritten. */
export function mangled(content: object): fc.Arbitrary<Buffer> {
  const text = JSON.stringify(content);
  const slot = fc.nat(slotsOf(content).length - 1);
  const changes = fc.array(fc.tuple(slot, oddValue), { minLength: 1, maxLength: 3 });
  const reshaped = changes.map((list) => {
    const copy = JSON.parse(text);
    const slots = slotsOf(copy);
    for (const [at, value] of list) {
      const [holder, key] = slots[at] ?? [{}, ""];
      holder[key] = value;
    }
    return Buffer.from(JSON.stringify(copy));
  });
  return fc.oneof({ arbitrary: reshaped, weight: 5 }, { arbitrary: damaged(Buffer.from(text)), weight: 1 });
}

/** A file with a stretch of its bytes overwritten. */
export function damaged(bytes: Buffer): fc.Arbitrary<Buffer> {
  const length = fc.oneof(fc.nat(4), fc.nat(bytes.length));
  return fc
    .tuple(fc.noBias(fc.nat(bytes.length)), length, fc.uint8Array({ maxLength: 6 }))
    .map(([at, length, noise]) => Buffer.concat([bytes.subarray(0, at), noise, bytes.subarray(at + length)]));
}

const MARKS = [..."\"'`\\[]{}(),:;=@#&*!|>?%-+./_ \t\r\n09eTZ\0\u00a0\ud800é😀"];

/** One of these texts after a few slips: characters dropped or repeated, and marks or `words` put in. */
export function mistyped(samples: readonly string[], words: readonly string[] = []): fc.Arbitrary<string> {
  const marks = fc.constantFrom("", ...MARKS);
  const added = words.length > 0 ? fc.oneof(marks, fc.constantFrom(...words)) : marks;
  const slip = fc.tuple(fc.noBias(fc.nat()), fc.nat(3), added, fc.constantFrom(1, 1, 1, 2, 70));
  return fc.tuple(fc.constantFrom(...samples), fc.array(slip, { maxLength: 3 })).map(([sample, slips]) =>
    slips.reduce((text, [place, dropped, word, times]) => {
      const at = place % (text.length + 1);
      return text.slice(0, at) + word.repeat(times) + text.slice(at + dropped);
    }, sample),
  );
}

/** Nothing for a 400 or a 413. Any other error is thrown. */
export function unlessRefused<Result>(read: () => Result): Result | undefined {
  try {
    return read();
  } catch (error) {
    if (error instanceof AppError && [400, 413].includes(error.status)) return undefined;
    throw error;
  }
}

/** Seeded. `TIDEGATE_MANGLED_RUNS` makes a longer search. */
export const mangledRuns = (runs: number) => ({
  seed: 1,
  numRuns: Number(process.env.TIDEGATE_MANGLED_RUNS ?? runs),
});
