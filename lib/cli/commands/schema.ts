import { Command } from "commander";
import { pipelineJsonSchema } from "@/lib/model/pipelines/json-schema";
import { printJson } from "../client/terminal";

export function schemaCommand(): Command {
  return new Command("schema")
    .description("print the JSON Schema of a pipeline file, for editors")
    .option("--json", "changes nothing, since the answer is JSON")
    .action(() => printJson(pipelineJsonSchema()));
}
