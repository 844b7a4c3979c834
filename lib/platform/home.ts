import { randomBytes } from "node:crypto";
import { existsSync, linkSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { messageOf } from "@/lib/model/common/errors";
import { setting } from "./settings.mjs";

export function homeFolder(): string {
  // A unit file or a quoted value leaves the tilde to us.
  return resolve(setting("TIDEGATE_HOME").replace(/^~(?=\/|$)/, () => homedir()));
}

function createOnce(path: string, content: string): void {
  const home = dirname(path);
  // Only the home is private: under root, Postgres's own user must pass through the folders above it.
  mkdirSync(dirname(home), { recursive: true });
  mkdirSync(home, { recursive: true, mode: 0o700 });
  // A link appears whole or not at all, and fails if another start got there first.
  const draft = `${path}.${process.pid}`;
  writeFileSync(draft, content, { mode: 0o600, flush: true });
  try {
    linkSync(draft, path);
  } catch (error) {
    if (!existsSync(path)) throw error;
  } finally {
    rmSync(draft);
  }
}

/** A value that is set once, at random unless `first` is given, and kept in a file that only this user can read. */
export function keptSecret(home: string, name: string, first = randomBytes(32).toString("hex")): string {
  const path = join(home, name);
  try {
    if (!existsSync(path)) createOnce(path, `${first}\n`);
    return readFileSync(path, "utf8").trim();
  } catch (error) {
    throw new Error(`Cannot use ${home} (${messageOf(error)}). Set TIDEGATE_HOME to a folder of your own.`);
  }
}
