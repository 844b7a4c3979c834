import { Command } from "commander";
import { listNames } from "@/lib/model/common/text";
import type { PublishView } from "@/lib/model/publishes/publish";
import { Api, path } from "../client/api";
import { describeMove } from "../client/describe";
import { printPublish } from "../client/outcome";
import { confirm, note } from "../client/terminal";

export function skipCommand(): Command {
  return new Command("skip")
    .description("leave a batch's rows out for good, and move the watermarks past it")
    .argument("<publish>", "the id of a publish")
    .requiredOption("--reason <text>", "why; it goes on record")
    .option("-y, --yes", "do not ask")
    .option("--json", "print the publish as JSON")
    .action(async (id: string, options: { reason: string; yes?: boolean; json?: boolean }) => {
      const api = new Api();
      const publish = await api.get<PublishView>(path`/publishes/${id}`);
      if (publish.actions.includes("skip") && !options.yes) {
        for (const move of publish.watermarkMoves) note(`${move.name}: ${describeMove(move)}`);
        await confirm(`Leave the rows of \`${publish.key}\` out of ${listNames(publish.schemas)}?`);
      }
      printPublish(api, await api.post(path`/publishes/${id}/skip`, { reason: options.reason }), options);
    });
}
