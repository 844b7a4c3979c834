import { constants } from "node:os";
import { apiModules } from "./steps/api-modules.mjs";
import { command, dashboard, prismaClient } from "./steps/build.mjs";
import { dependencies } from "./steps/dependencies.mjs";
import { ensure, fail, signalChildren } from "./steps/step.mjs";

const args = process.argv.slice(2);
const serving = args[0] === "serve" && !args.includes("--help") && !args.includes("-h");

/** @param {NodeJS.Signals} signal */
function stopEarly(signal) {
  // Once the server listens for the signal too, stopping is its job.
  if (process.listenerCount(signal) > 1) return;
  signalChildren(signal);
  process.exit(serving ? 0 : 128 + constants.signals[signal]);
}

async function prepareClone() {
  process.on("SIGTERM", stopEarly).on("SIGINT", stopEarly);
  if (serving) {
    const { checkSettings } = await import("../lib/server/settings.mjs");
    await checkSettings(process.env);
  }
  for (const step of [dependencies, prismaClient, apiModules, command]) await ensure(step);
  if (serving) await ensure(dashboard);
  else process.off("SIGTERM", stopEarly).off("SIGINT", stopEarly);
}

await prepareClone().catch(fail);
