import { execFileSync } from "node:child_process";
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { packageRoot } from "@/lib/platform/paths";

// Inside the project, so that the bundles find their packages.
const FOLDER = join(packageRoot(), ".cache", "test-programs");

/** The `tidegate` command, and a server with no pages. Run them with Node. */
export const CLI = join(FOLDER, "command.js");
export const API_SERVER = join(FOLDER, "server.js");

/** Vitest's global set-up. A bundle starts several times faster than its sources, and tests start many. */
export default async function bundlePrograms(): Promise<void> {
  execFileSync(process.execPath, ["scripts/generate.mjs"], { cwd: packageRoot(), stdio: "inherit" });
  const { build } = await import("esbuild");
  const { dependencies } = JSON.parse(readFileSync(join(packageRoot(), "package.json"), "utf8"));
  rmSync(FOLDER, { recursive: true, force: true });
  await build({
    absWorkingDir: packageRoot(),
    entryPoints: { command: "lib/cli/main.ts", server: "lib/testing/serve-api.ts" },
    outdir: FOLDER,
    bundle: true,
    splitting: true,
    format: "esm",
    platform: "node",
    external: Object.keys(dependencies),
  });
}
