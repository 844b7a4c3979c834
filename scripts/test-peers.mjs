import "./steps/node-version.mjs";
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { apiModules } from "./steps/api-modules.mjs";
import { command, prismaClient } from "./steps/build.mjs";
import { dependencies } from "./steps/dependencies.mjs";
import { ensure, fail, root, run } from "./steps/step.mjs";

/** @type {(peer: string) => string} */
const declarationOf = (peer) => join(root, "peers", peer, "peer.json");

/** The peers that are named, or else all. `--ci` keeps those whose peer.json says `"ci": true`. */
function choosePeers() {
  const { values, positionals } = parseArgs({ options: { ci: { type: "boolean" } }, allowPositionals: true });
  const known = readdirSync(join(root, "peers")).filter((peer) => existsSync(declarationOf(peer)));
  const unknown = positionals.find((peer) => !known.includes(peer));
  if (unknown) throw new Error(`There is no peer \`${unknown}\`. The peers are: ${known.join(", ")}.`);
  const chosen = (positionals.length > 0 ? positionals : known).filter(
    (peer) => !values.ci || JSON.parse(readFileSync(declarationOf(peer), "utf8")).ci,
  );
  if (chosen.length === 0) throw new Error("None of these peers runs with --ci.");
  return chosen;
}

/** @param {{ testResults: { status: string, assertionResults: { status: string }[] }[] }} report */
function summarise({ testResults }) {
  // A file whose set-up broke has no failed test of its own, and counts as one.
  const statuses = testResults.flatMap(({ status, assertionResults }) => {
    const own = assertionResults.map((test) => test.status);
    return status === "failed" && !own.includes("failed") ? [...own, "failed"] : own;
  });
  const passed = statuses.filter((status) => status === "passed").length;
  const failed = statuses.filter((status) => status === "failed").length;
  const skipped = statuses.length - passed - failed;
  return `${passed} passed, ${failed} failed${skipped ? `, ${skipped} skipped` : ""}`;
}

async function main() {
  const filters = choosePeers().map((peer) => `peers/${peer}/`);
  for (const step of [dependencies, prismaClient, apiModules, command]) await ensure(step);

  const folder = mkdtempSync(join(tmpdir(), "tidegate-peers-"));
  const report = join(folder, "report.json");
  const vitest = ["node_modules/vitest/vitest.mjs", "run", "--config", "peers/vitest.config.ts"];
  const reporters = ["--reporter=verbose", "--reporter=json", `--outputFile.json=${report}`];
  await run(process.execPath, [...vitest, ...reporters, ...filters]).catch(() => {
    process.exitCode = 1;
  });
  if (existsSync(report)) console.log(summarise(JSON.parse(readFileSync(report, "utf8"))));
  rmSync(folder, { recursive: true });
}

await main().catch(fail);
