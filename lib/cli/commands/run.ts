import { constants } from "node:os";
import { Command, InvalidArgumentError } from "commander";
import { Duration, durationMs } from "@/lib/platform/duration";
import { messageOf } from "@/lib/platform/errors";
import { truncate } from "@/lib/platform/text";
import { IN_PROGRESS } from "@/lib/publishes/states";
import type { PublishView } from "@/lib/publishes/views";
import { Api, path } from "../client/api";
import { titleOf } from "../client/describe";
import { EXIT, EXIT_OF_STATE, follow, printPublish } from "../client/outcome";
import { type PromisedReport, promiseReport, sendReport, wasWritten } from "../client/report-files";
import { swapAndConfirm } from "../client/swap";
import { note } from "../client/terminal";
import { readVersionFile } from "../client/version-file";
import { catchSignals, runWriter } from "../client/writer";

type Options = {
  key: string;
  fresh?: boolean;
  branch?: string;
  report?: string[];
  versionFile?: string;
  swap?: string;
  wait?: boolean;
  timeout?: number;
  json?: boolean;
};

async function openPublish(
  api: Api,
  pipeline: string,
  { key, fresh, branch }: Options,
): Promise<PublishView> {
  const route = path`/pipelines/${pipeline}/publishes`;
  const { status, body } = await api.call<PublishView>("POST", route, { key, fresh, branch });
  // An earlier try left this branch half written, so it must not be used again.
  if (status === 200 && body.state === "writing") return api.post(route, { key, fresh: true, branch });
  return body;
}

/** Runs the command and sends its reports. Gives the reason to abandon the publish, if there is one. */
async function write(
  api: Api,
  publish: PublishView,
  command: string[],
  options: Options & { stop: AbortSignal },
): Promise<string | null> {
  const reports = await Promise.all((options.report ?? []).map(promiseReport));
  const end = await runWriter(command, {
    stop: options.stop,
    stdout: options.json ? process.stderr : process.stdout,
    env: {
      TIDEGATE_BRANCH: publish.branch,
      TIDEGATE_TARGET: publish.target,
      TIDEGATE_PUBLISH_ID: publish.id,
      TIDEGATE_KEY: publish.key,
    },
  });
  // Arguments can hold secrets, so only the program's name goes on record.
  const program = `\`${command[0]}\``;
  if (end.kind === "not_started") return `${program} could not start: ${end.cause}.`;
  if (end.kind === "killed") return `${program} was killed by ${end.signal}.`;

  const faults: string[] = [];
  let blocks = false;
  for (const report of reports) {
    try {
      if (!(await wasWritten(report))) faults.push(`It did not write ${report.file}.`);
      else if (await sendReport(api, publish.id, report.file)) blocks = true;
    } catch (error) {
      faults.push(`Its report was not accepted: ${messageOf(error)}`);
    }
  }
  // A failed command is submitted only when its own report is sure to block it, and to say why.
  if (faults.length === 0 && (end.code === 0 || blocks)) return null;
  return [`${program} exited with code ${end.code}.`, ...faults].join(" ");
}

/** In an external store, the version is the branch unless the command names another. */
async function versionWritten(
  publish: PublishView,
  promised: PromisedReport | null,
): Promise<string | undefined> {
  if (!promised) return publish.guarantees.restsOnPipeline ? publish.branch : undefined;
  if (!(await wasWritten(promised))) throw new Error(`The command did not write ${promised.file}.`);
  return readVersionFile(promised.file);
}

async function abandon(api: Api, publish: PublishView, reason: string, options: Options): Promise<void> {
  try {
    const body = { reason: truncate(reason, 1000) };
    printPublish(api, await api.post(path`/publishes/${publish.id}/abandon`, body), options);
  } catch (error) {
    note(`${reason} The publish was not submitted, and abandoning it failed: ${messageOf(error)}`);
  }
}

async function run(pipeline: string, command: string[], options: Options): Promise<number> {
  const api = new Api();
  let publish = await openPublish(api, pipeline, options);

  if (publish.state === "writing") {
    if (!publish.guarantees.restsOnPipeline && (options.swap ?? options.versionFile) !== undefined) {
      await abandon(api, publish, "--swap and --version-file are only for an external store.", options);
      return EXIT.error;
    }
    const versionFile = options.versionFile === undefined ? null : await promiseReport(options.versionFile);
    const { stop, release } = catchSignals();
    note(`${titleOf(publish)}: writing to ${publish.branch}`);
    const failure = await write(api, publish, command, { ...options, stop }).catch(messageOf);
    release();
    if (stop.aborted) {
      await abandon(api, publish, `The run was stopped by ${stop.reason}.`, options);
      return 128 + constants.signals[stop.reason as NodeJS.Signals];
    }
    if (failure !== null) {
      await abandon(api, publish, failure, options);
      return EXIT.writerFailed;
    }
    const version = await versionWritten(publish, versionFile).catch((cause: unknown) => ({ cause }));
    if (typeof version === "object") {
      await abandon(api, publish, messageOf(version.cause), options);
      return EXIT.writerFailed;
    }
    publish = await api.post(path`/publishes/${publish.id}/submit`, { version });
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
