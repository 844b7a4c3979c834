import { decodeText } from "@/lib/model/common/text";
import { readInputFile } from "./input-file";

/** The version that a writer left in a file, as its one line. */
export async function readVersionFile(file: string): Promise<string> {
  const version = decodeText(await readInputFile(file), file).trim();
  if (!/^.{1,500}$/.test(version)) throw new Error(`${file} must hold the version, as one line.`);
  return version;
}
