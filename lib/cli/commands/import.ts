import { writeFile } from "node:fs/promises";
import { Command } from "commander";
import { type ImportOptions, importDefinitions } from "@/lib/audits/importers/import";
import { maxReportBytes } from "@/lib/audits/reports/limits";
import { readInputFile } from "../client/input-file";
import { note, printJson } from "../client/terminal";

type Options = ImportOptions & { out?: string; force?: boolean; json?: boolean };

async function importFiles(paths: string[], { out, force, json, ...options }: Options): Promise<void> {
  const files = await Promise.all(
    paths.map(async (label) => ({
      label,
      bytes: await readInputFile(label, maxReportBytes(), "Raise TIDEGATE_REPORT_MAX_MB."),
    })),
  );
  const { text, summary } = importDefinitions(files, options);
  if (out) {
    await writeFile(out, text, { flag: force ? "w" : "wx" }).catch(({ code, message }) => {
      throw new Error(
        code === "EEXIST" ? `${out} exists. Add --force to replace it.` : `Cannot write ${out}: ${message}.`,
      );
    });
  } else if (!json) process.stdout.write(text);
  if (json) printJson({ yaml: text, summary });
  else note(summary.join("\n"));
}

export function importCommand(): Command {
  return new Command("import")
    .description("turn data contracts, dbt tests or Great Expectations suites into a pipeline file")
    .argument("<files...>", "the format of each is detected")
    .option("--out <file>", "write the pipeline there, and not to standard output")
    .option("--force", "replace that file if it exists")
    .option("--name <name>", "the pipeline's name")
    .option("--store <name>", "its store")
    .option("--target <name>", "its target")
    .option("--table <name>", "the table that a Great Expectations suite is for")
    .option("--json", "print the YAML and the summary as JSON")
    .action(importFiles);
}
