import { Command, InvalidArgumentError } from "commander";
import { Duration, durationMs } from "@/lib/platform/duration";
import { IN_PROGRESS } from "@/lib/publishes/states";
import { Api } from "../client/api";
import { type Opening, openPublish, type Writing, writeAndSubmit } from "../client/attempt";
import { titleOf } from "../client/describe";
import { EXIT, EXIT_OF_STATE, follow, printPublish } from "../client/outcome";
import { swapAndConfirm } from "../client/swap";
import { note } from "../client/terminal";

type Options = Opening & Writing & { wait?: boolean; timeout?: number };

async function run(pipeline: string, command: string[], options: Options): Promise<number> {
  const api = new Api();
  let publish = await openPublish(api, pipeline, options);

  if (publish.state === "writing") {
    const written = await writeAndSubmit(api, publish, command, options);
    if (written.exitCode !== undefined) {
      if (written.publish.state === "abandoned") printPublish(api, written.publish, options);
      return written.exitCode;
    }
    publish = written.publish;
  } else {
    note(
      `${titleOf(publish)} is already ${publish.state}, so the command was not run. --fresh runs it again.`,
    );
  }

  const through = options.wait ? ([...IN_PROGRESS, "pending", "unknown"] as const) : IN_PROGRESS;
  publish = await follow(api, publish, { through, timeoutMs: options.timeout });
  if (options.swap && publish.awaiting?.operation === "publish")
    publish = await swapAndConfirm(api, publish, [options.swap], options);
  printPublish(api, publish, options);
  return EXIT_OF_STATE[publish.state];
}

function parseTimeout(value: string): number {
  const fault = Duration.safeParse(value).error?.issues[0];
  if (fault) throw new InvalidArgumentError(`It ${fault.message}.`);
  return durationMs(value);
}

export function runCommand(): Command {
  return new Command("run")
    .description("open a branch, run a command that writes to it, and submit it")
    .usage("<pipeline> --key <key> [options] -- <command...>")
    .argument("<pipeline>")
    .argument("<command...>", "finds the branch's name in TIDEGATE_BRANCH")
    .requiredOption("--key <key>", "names the work, such as its date; retries share it")
    .option("--fresh", "make a new attempt even if this key is under way or published")
    .option("--branch <name>", "attach to a branch that exists already, in place of a new one")
    .option(
      "--report <file>",
      "a result file that the command writes, such as target/run_results.json (repeatable)",
      (file: string, files: string[] = []) => [...files, file],
    )
    .option(
      "--watermark <name=value>",
      "a value to propose, unless the command writes its own to TIDEGATE_WATERMARKS_FILE (repeatable)",
      (pair: string, pairs: string[] = []) => [...pairs, pair],
    )
    .option("--backfill", "the command loads only this key's rows, wherever the watermarks stand")
    .option("--version-file <file>", "external store: a file in which the command names its version")
    .option("--swap <program>", "external store: a program that makes the publish, which is then confirmed")
    .option("--wait", "wait for a person's decision too")
    .option("--timeout <duration>", "stop waiting this long after submit, such as 30m", parseTimeout)
    .option("--json", "print the publish as JSON, and the command's output on standard error")
    .addHelpText(
      "after",
      `\nExit codes: ${EXIT.published} published, ${EXIT.pending} pending, ${EXIT.blocked} blocked, ` +
        `${EXIT.writerFailed} writer failed,\n${EXIT.notPublished} not published for another reason, ` +
        `${EXIT.undecided} undecided, ${EXIT.error} error`,
    )
    .action(async (pipeline: string, command: string[], options: Options) => {
      process.exitCode = await run(pipeline, command, options);
    });
}
