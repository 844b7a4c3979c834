import { Command } from "commander";
import { messageOf } from "@/lib/platform/errors";
import { version } from "@/package.json";
import { note } from "./client/terminal";
import { applyCommand } from "./commands/apply";
import { backfillCommand } from "./commands/backfill";
import { backupCommand, restoreCommand } from "./commands/backup";
import { confirmCommand, swapCommand } from "./commands/confirm";
import { approveCommand, rejectCommand, rollbackCommand, showCommand } from "./commands/decide";
import { handoverCommand } from "./commands/handover";
import { importCommand } from "./commands/import";
import { lineageCommand } from "./commands/lineage";
import { reportCommand } from "./commands/report";
import { resetPasswordCommand } from "./commands/reset-password";
import { rollbackPlanCommand } from "./commands/rollback-plan";
import { runCommand } from "./commands/run";
import { sampleCommand } from "./commands/sample";
import { serveCommand } from "./commands/serve";
import { skipCommand } from "./commands/skip";
import { watermarksCommand } from "./commands/watermarks";

const program = new Command("tidegate")
  .description("Write-Audit-Publish with an approval queue, real rollback and lineage in view")
  .version(version)
  .enablePositionalOptions();

program.addCommand(serveCommand());
program.addCommand(backupCommand());
program.addCommand(restoreCommand());
program.addCommand(applyCommand());
program.addCommand(importCommand());
program.addCommand(runCommand());
program.addCommand(backfillCommand());
program.addCommand(watermarksCommand());
program.addCommand(handoverCommand("adopt"));
program.addCommand(handoverCommand("eject"));
program.addCommand(reportCommand());
program.addCommand(showCommand());
program.addCommand(approveCommand());
program.addCommand(rejectCommand());
program.addCommand(skipCommand());
program.addCommand(rollbackCommand());
program.addCommand(swapCommand());
program.addCommand(confirmCommand());
program.addCommand(rollbackPlanCommand());
program.addCommand(lineageCommand());
program.addCommand(sampleCommand());
program.addCommand(resetPasswordCommand());

try {
  await program.parseAsync();
} catch (error) {
  note(messageOf(error));
  process.exit(1);
}
