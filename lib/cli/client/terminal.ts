import { createInterface } from "node:readline/promises";

const CONTROL = /[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu;

/** Spells out control characters, so that text from a table or a user cannot drive the terminal. */
export function printable(text: string): string {
  return text.replace(CONTROL, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

let answered = false;

export const hasAnswered = (): boolean => answered;

/** The answer, on standard output. Each item is one line, whatever it holds. */
export function print(lines: string[]): void {
  answered = true;
  process.stdout.write(lines.map((line) => `${printable(line)}\n`).join(""));
}

export function printJson(value: unknown): void {
  print(JSON.stringify(value, null, 2).split("\n"));
}

/** Progress and errors, on standard error. */
export function note(text: string): void {
  for (const line of text.split("\n")) process.stderr.write(`tidegate: ${printable(line)}\n`);
}

export function alignColumns(rows: string[][]): string[] {
  const cells = rows.map((row) => row.map(printable));
  const widths = cells[0]?.map((_, at) => Math.max(...cells.map((row) => row[at]?.length ?? 0))) ?? [];
  return cells.map((row) =>
    row
      .map((cell, at) => cell.padEnd(widths[at] ?? 0))
      .join("  ")
      .trimEnd(),
  );
}

/** Throws unless a person agrees. */
export async function confirm(question: string): Promise<void> {
  if (!process.stdin.isTTY)
    throw new Error("Nothing was changed: there is no terminal to ask on. Add --yes.");
  const prompt = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await prompt.question(`${printable(question)} [y/N] `).catch(() => "");
  prompt.close();
  if (!/^y(es)?$/i.test(answer.trim())) throw new Error("Nothing was changed.");
}
