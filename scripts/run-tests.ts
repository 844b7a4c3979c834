import { ensureChromium } from "@/e2e/harness/chromium";
import startTestCluster from "@/lib/testing/cluster";
import { run, signalChildren } from "./steps/step.mjs";

const RUNNERS = [
  { name: "Vitest", command: ["node_modules/vitest/vitest.mjs", "run"], allowNone: "--passWithNoTests" },
  {
    name: "Playwright",
    command: ["node_modules/@playwright/test/cli.js", "test"],
    allowNone: "--pass-with-no-tests",
  },
];

// Names of files narrow the run, and then one runner may well have nothing to do.
const filters = process.argv.slice(2);

let interrupted = false;
for (const signal of ["SIGINT", "SIGTERM"] as const) {
  process.on(signal, () => {
    interrupted = true;
    signalChildren("SIGINT");
  });
}

await ensureChromium();
const stopCluster = await startTestCluster();
const failed: string[] = [];
try {
  for (const { name, command, allowNone } of RUNNERS) {
    if (interrupted) break;
    const args = filters.length ? [...command, allowNone, ...filters] : command;
    await run(process.execPath, args).catch(() => failed.push(name));
  }
} finally {
  await stopCluster();
}

if (failed.length) console.error(`Tests failed in ${failed.join(" and ")}.`);
process.exitCode = interrupted || failed.length ? 1 : 0;
