import { execFileSync } from "node:child_process";
import { packageRoot } from "@/lib/platform/paths";
import startTestCluster from "@/lib/testing/cluster";
import { ensureChromium } from "./chromium";

export default async function globalSetup(): Promise<() => Promise<void>> {
  await ensureChromium();
  execFileSync(process.execPath, ["scripts/build.mjs"], { cwd: packageRoot(), stdio: "inherit" });
  return startTestCluster();
}
