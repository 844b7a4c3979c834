import { spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("../..", import.meta.url));

/**
 * Work that is done again only when its sources change. Paths are relative to the project.
 * @typedef {object} Step
 * @property {string} doing What the progress line says.
 * @property {string[]} sources Files and folders.
 * @property {RegExp} [except] Paths among the sources that do not count.
 * @property {string} stamp Holds the sources' hash. It lies inside the output, so both go together.
 * @property {() => Promise<unknown>} run
 */

const NEVER_A_SOURCE = /\.test\.\w+$|(^|\/)(fixtures|\.DS_Store)$|^lib\/(testing|generated)$/;

/** @type {(base: string, path: string, except?: RegExp) => string[]} */
function listFiles(base, path, except) {
  if (NEVER_A_SOURCE.test(path) || except?.test(path)) return [];
  const stats = statSync(resolve(base, path), { throwIfNoEntry: false });
  if (!stats?.isDirectory()) return stats ? [path] : [];
  return readdirSync(resolve(base, path))
    .sort()
    .flatMap((name) => listFiles(base, `${path}/${name}`, except));
}

/** @type {(base: string, step: Step) => string} */
function hashSources(base, { sources, except }) {
  const hash = createHash("sha256");
  for (const path of sources.flatMap((source) => listFiles(base, source, except))) {
    const content = readFileSync(resolve(base, path));
    hash.update(`${path}\0${content.length}\0`).update(content);
  }
  return hash.digest("hex");
}

/**
 * Progress goes to stderr, since a command's own output may be piped.
 * @param {Step} step
 */
export async function ensure(step, base = root) {
  const stamp = join(base, step.stamp);
  const hash = hashSources(base, step);
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === hash) return;
  console.error(`${step.doing}…`);
  // Output that is half replaced must not pass for the old build if the sources are changed back.
  rmSync(stamp, { force: true });
  await step.run();
  mkdirSync(dirname(stamp), { recursive: true });
  writeFileSync(stamp, hash);
}

/** @type {Set<import("node:child_process").ChildProcess>} */
const children = new Set();

/** @param {NodeJS.Signals} signal */
export function signalChildren(signal) {
  for (const child of children) child.kill(signal);
}

/**
 * Runs a program in the project's folder, and throws if it fails. A quiet one is heard only then.
 * @param {string} program
 * @param {string[]} args
 * @param {{ env?: Record<string, string>, quiet?: boolean }} [options]
 */
export async function run(program, args, { env, quiet } = {}) {
  const child = spawn(program, args, {
    cwd: root,
    env: { ...process.env, ...env },
    stdio: quiet ? ["ignore", "pipe", "pipe"] : "inherit",
  });
  /** @type {Buffer[]} */
  const output = [];
  for (const stream of [child.stdout, child.stderr]) stream?.on("data", (chunk) => output.push(chunk));
  children.add(child);
  const [code] = await once(child, "close").finally(() => children.delete(child));
  if (code === 0) return;
  process.stderr.write(Buffer.concat(output));
  throw new Error(`\`${[program, ...args].join(" ")}\` failed. Its output is above.`);
}

/** @type {(error: unknown) => never} */
export function fail(error) {
  console.error(`tidegate: ${error instanceof Error ? error.message : error}`);
  process.exit(1);
}
