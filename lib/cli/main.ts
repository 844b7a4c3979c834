import { Command } from "commander";
import { messageOf } from "@/lib/platform/errors";
import { version } from "@/package.json";
import { serveCommand } from "./commands/serve";

const program = new Command("tidegate")
  .description("Write-Audit-Publish with an approval queue, real rollback and lineage in view")
  .version(version)
  .enablePositionalOptions();

program.addCommand(serveCommand());

try {
  await program.parseAsync();
} catch (error) {
  console.error(`tidegate: ${messageOf(error)}`);
  process.exit(1);
}
