import { Command } from "commander";
import { durationMs } from "@/lib/model/common/duration";
import { listNames, namesOf } from "@/lib/model/common/text";
import type { PublishView } from "@/lib/model/publishes/publish";
import { describeReturn, isLeftEmpty } from "@/lib/model/publishes/rollback-effect";
import type { State } from "@/lib/model/publishes/states";
import { Api, path } from "../client/api";
import { describePublish, describeWarnings } from "../client/describe";
import { parseDuration } from "../client/options";
import { EXIT, EXIT_OF_STATE, follow, printPublish } from "../client/outcome";
import { confirm, note } from "../client/terminal";

type Options = { json?: boolean; yes?: boolean; reason?: string; comment?: string; evidence?: string };

/** As many characters of a digest as the review page shows. */
const SHORT_EVIDENCE = 12;

function publishCommand(name: string, description: string): Command {
  return new Command(name)
    .description(description)
    .argument("<publish>", "the id of a publish")
    .option("--json", "print the publish as JSON");
}

const load = (api: Api, id: string): Promise<PublishView> => api.get(path`/publishes/${id}`);

/** Waits for a decision to take effect. The command succeeds only if it leads to `goal`. */
async function conclude(api: Api, decided: PublishView, goal: State, options: Options): Promise<void> {
  const publish = await follow(api, decided);
  printPublish(api, publish, options);
  // In an external store the decision is all that this command can bring about.
  if (publish.state !== goal && !publish.awaiting)
    process.exitCode = EXIT_OF_STATE[publish.state] || EXIT.error;
}

export function approveCommand(): Command {
  return publishCommand("approve", "approve a pending publish, and wait until it is live")
    .option("--comment <text>", "goes on record with the approval")
    .option("--evidence <digest>", "approve only this evidence, and do not ask")
    .option("-y, --yes", "approve the present evidence, and do not ask")
    .action(async (id: string, options: Options) => {
      const api = new Api();
      const publish = await load(api, id);
      const given = options.evidence ?? publish.evidence;
      const isShortForm = given && given.length >= SHORT_EVIDENCE && publish.evidence?.startsWith(given);
      const evidence = isShortForm ? publish.evidence : given;
      if (publish.dryRun) throw new Error(`Publish ${id} is a dry run, and can never be published.`);
      if (!evidence) throw new Error(`Publish ${id} is ${publish.state}, and has no audit to approve.`);
      if (publish.state === "pending" && !options.yes && !options.evidence) {
        for (const line of describePublish(publish, api.url)) note(line);
        await confirm(`Publish ${listNames(namesOf(publish.tables))} to ${listNames(publish.schemas)}?`);
      } else for (const line of describeWarnings(publish)) note(line);
      const body = { evidence, comment: options.comment };
      await conclude(api, await api.post(path`/publishes/${id}/approve`, body), "published", options);
    });
}

export function rejectCommand(): Command {
  return publishCommand("reject", "reject a publish, so that it never goes live")
    .requiredOption("--reason <text>", "why; it goes on record")
    .action(async (id: string, options: Options) => {
      const api = new Api();
      const rejected = await api.post<PublishView>(path`/publishes/${id}/reject`, { reason: options.reason });
      await conclude(api, rejected, "rejected", options);
    });
}

export function waiveCommand(): Command {
  return publishCommand("waive", "let a blocked publish past one failing check, to wait for approval")
    .requiredOption("--check <name>", "the check that blocks it")
    .option("--table <name>", "its table, if checks of that name fail on several")
    .requiredOption("--reason <text>", "why; it goes on record")
    .option("--for <duration>", "how long the waiver holds (default: 24h)", parseDuration)
    .action(async (id: string, options: Options & { check: string; table?: string; for?: number }) => {
      const api = new Api();
      const { check, table, reason, for: lastsMs = durationMs("24h") } = options;
      const body = { check, table, reason, expiresAt: new Date(Date.now() + lastsMs) };
      await conclude(api, await api.post(path`/publishes/${id}/waivers`, body), "pending", options);
    });
}

export function rollbackCommand(): Command {
  return publishCommand("rollback", "bring back the data that a live publish replaced")
    .requiredOption("--reason <text>", "why; it goes on record")
    .option("-y, --yes", "do not ask")
    .action(async (id: string, options: Options) => {
      const api = new Api();
      const publish = await load(api, id);
      if (publish.state === "published" && !options.yes) {
        for (const table of publish.tables)
          note(`${table.name} ${describeReturn(table.previous, isLeftEmpty(table))}`);
        await confirm(`Roll back \`${publish.key}\` in ${listNames(publish.schemas)}?`);
      }
      const body = { reason: options.reason };
      await conclude(api, await api.post(path`/publishes/${id}/rollback`, body), "rolled_back", options);
    });
}
