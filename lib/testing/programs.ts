import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { packageRoot } from "@/lib/platform/paths";

/** The `tidegate` command, and a server with no pages. Run them with Node. */
export const CLI = join(packageRoot(), "dist", "main.js");
export const API_SERVER = join(packageRoot(), "dist", "api-only.js");

/** Vitest's global set-up. In a clone, the command first builds itself if its sources have changed. */
export default async function bundlePrograms(): Promise<void> {
  execFileSync(process.execPath, ["scripts/tidegate.mjs", "--version"], { cwd: packageRoot() });
}
