import { runMigrations } from "graphile-worker";
import { ensureChromium } from "@/e2e/harness/chromium";
import { queueLogger } from "@/lib/platform/jobs/lane";
import startTestCluster from "@/lib/testing/cluster";
import { clusterUrl, MIGRATED_TEMPLATE, sql, urlFor } from "@/lib/testing/postgres";
import { upgradeDatabase } from "@/lib/upkeep/upgrades/upgrade";
import { run, signalChildren } from "./steps/step.mjs";

// Playwright leaves part of a core idle, so it goes first, while CI has the peers to run beside it.
const RUNNERS = [
  {
    name: "Playwright",
    command: ["node_modules/@playwright/test/cli.js", "test"],
    allowNone: "--pass-with-no-tests",
  },
  { name: "Vitest", command: ["node_modules/vitest/vitest.mjs", "run"], allowNone: "--passWithNoTests" },
];

// Names of files narrow the run, and then one runner may well have nothing to do.
const filters = process.argv.slice(2);

// Installs Postgres and Chromium if they are missing, and runs no test.
const runners = filters.includes("--set-up") ? [] : RUNNERS;

let interrupted = false;
for (const signal of ["SIGINT", "SIGTERM"] as const) {
  process.on(signal, () => {
    interrupted = true;
    signalChildren("SIGINT");
  });
}

async function createTemplate(): Promise<void> {
  await sql(clusterUrl(), `CREATE DATABASE ${MIGRATED_TEMPLATE}`);
  await upgradeDatabase(urlFor(MIGRATED_TEMPLATE));
  await runMigrations({ connectionString: urlFor(MIGRATED_TEMPLATE), logger: queueLogger });
}

await ensureChromium();
// On a cluster that outlives this run, a template would go out of date.
const isTemporary = !process.env.TIDEGATE_TEST_DATABASE_URL;
const stopCluster = await startTestCluster();
const failed: string[] = [];
try {
  if (isTemporary) await createTemplate();
  for (const { name, command, allowNone } of runners) {
    if (interrupted) break;
    const args = filters.length ? [...command, allowNone, ...filters] : command;
    await run(process.execPath, args).catch(() => failed.push(name));
  }
} finally {
  await stopCluster();
}

if (failed.length) console.error(`Tests failed in ${failed.join(" and ")}.`);
process.exitCode = interrupted || failed.length ? 1 : 0;
