import { Command } from "commander";
import type { PublishView } from "@/lib/model/publishes/publish";
import { IN_PROGRESS } from "@/lib/model/publishes/states";
import { Api, path } from "../client/api";
import { parseDuration } from "../client/options";
import { EXIT_OF_STATE, follow, printPublish } from "../client/outcome";
import { type SummaryFiles, withSummaryOptions, writeSummaries } from "../summaries/files";

type Options = SummaryFiles & { json?: boolean; timeout?: number };

function readingCommand(name: string, description: string): Command {
  return withSummaryOptions(new Command(name))
    .description(description)
    .argument("<publish>", "the id of a publish")
    .option("--json", "print the publish as JSON");
}

export function showCommand(): Command {
  return readingCommand("show", "print a publish with its results").action(
    async (id: string, options: Options) => {
      const api = new Api();
      const publish = await api.get<PublishView>(path`/publishes/${id}`);
      printPublish(api, publish, options);
      await writeSummaries(api, publish, options);
    },
  );
}

export function waitCommand(): Command {
  return readingCommand("wait", "wait until a publish is live, or will not be")
    .option("--timeout <duration>", "stop waiting after this long, such as 30m", parseDuration)
    .action(async (id: string, options: Options) => {
      const api = new Api();
      const publish = await follow(api, await api.get(path`/publishes/${id}`), {
        through: ["writing", ...IN_PROGRESS, "pending", "unknown"],
        timeoutMs: options.timeout,
      });
      printPublish(api, publish, options);
      await writeSummaries(api, publish, options);
      process.exitCode = EXIT_OF_STATE[publish.state];
    });
}
