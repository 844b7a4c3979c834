import { messageOf } from "@/lib/model/common/errors";
import type { DefinitionInput } from "@/lib/model/pipelines/definition";
import { readPipelineFile } from "@/lib/model/pipelines/file";
import { readInputFile } from "./input-file";

export type Source = { file: string; definition: DefinitionInput };
/** With no `line`, the fault is the whole file's, and the message names it. */
export type FileFault = { file: string; line: number | null; message: string };

export const describeFault = ({ file, line, message }: FileFault): string =>
  line === null ? message : `${file}:${line}: ${message}`;

/** The pipelines in these files, and what is wrong with any of them. */
export async function examineFiles(files: string[]): Promise<{ sources: Source[]; faults: FileFault[] }> {
  const sources: Source[] = [];
  const faults: FileFault[] = [];
  for (const file of new Set(files)) {
    try {
      const reading = readPipelineFile(await readInputFile(file), file);
      faults.push(...reading.faults.map((fault) => ({ file, ...fault })));
      for (const definition of reading.definitions) {
        const earlier = sources.find((source) => source.definition.name === definition.name);
        const message = `${file}: \`${definition.name}\` is already defined in ${earlier?.file}.`;
        if (earlier) faults.push({ file, line: null, message });
        else sources.push({ file, definition });
      }
    } catch (error) {
      faults.push({ file, line: null, message: messageOf(error) });
    }
  }
  return { sources, faults };
}

/** Reads every file first, so that a slip in the last does not leave the others applied. */
export async function readSources(files: string[]): Promise<Source[]> {
  const { sources, faults } = await examineFiles(files);
  if (faults.length > 0) throw new Error(faults.map(describeFault).join("\n"));
  return sources;
}
