import { Command } from "commander";
import type { DefinitionInput } from "@/lib/pipelines/definition";
import { parsePipelineFile } from "@/lib/pipelines/file";
import type { PipelineView } from "@/lib/pipelines/views";
import { messageOf } from "@/lib/platform/errors";
import { Api, path } from "../client/api";
import { readInputFile } from "../client/input-file";
import { print, printJson } from "../client/terminal";

type Source = { file: string; definition: DefinitionInput };

/** Reads every file first, so that a slip in the last does not leave the others applied. */
async function readSources(files: string[]): Promise<Source[]> {
  const sources: Source[] = [];
  for (const file of new Set(files)) {
    const bytes = await readInputFile(file);
    for (const definition of parsePipelineFile(bytes, file)) {
      const earlier = sources.find((source) => source.definition.name === definition.name);
      if (earlier) throw new Error(`${file}: \`${definition.name}\` is already defined in ${earlier.file}.`);
      sources.push({ file, definition });
    }
  }
  return sources;
}

async function apply(files: string[], { check, json }: { check?: boolean; json?: boolean }): Promise<void> {
  const sources = await readSources(files);
  if (check) {
    if (json) printJson(sources.map(({ definition }) => definition));
    else print(sources.map(({ file, definition }) => `${file}: ${definition.name} is valid`));
    return;
  }
  const api = new Api();
  const applied: PipelineView[] = [];
  for (const { file, definition } of sources) {
    const { body } = await api
      .call<PipelineView>("PUT", path`/pipelines/${definition.name}`, definition)
      .catch((error) => {
        throw new Error(`${file} was not applied. ${messageOf(error)}`);
      });
    applied.push(body);
    if (!json) print([`${file}: ${body.name} is at revision ${body.revision}`]);
  }
  if (json) printJson(applied);
}

export function applyCommand(): Command {
  return new Command("apply")
    .description("create or change pipelines from YAML files")
    .argument("<files...>")
    .option("--check", "only check the files; needs no server")
    .option("--json", "print the pipelines as JSON")
    .action(apply);
}
