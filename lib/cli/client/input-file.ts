import { readFile } from "node:fs/promises";

const READ_FAULTS: Record<string, string> = { ENOENT: "there is no such file", EISDIR: "it is a folder" };

export function readInputFile(file: string): Promise<Buffer> {
  return readFile(file).catch(({ code, message }) => {
    throw new Error(`Cannot read ${file}: ${READ_FAULTS[code] ?? message}.`);
  });
}
