import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFailed, onTestFinished } from "vitest";

/** Runs a server, with its children, until the test ends. */
export function startService(program: string, args: string[], env: Record<string, string>): void {
  const child = spawn(program, args, { env: { ...process.env, ...env }, detached: true });
  let output = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (output += text));
  onTestFailed(() => console.error(`${program} ${args[0]}:\n${output.slice(-6000)}`));
  onTestFinished(async () => {
    if (child.exitCode !== null || !child.pid) return;
    process.kill(-child.pid, "SIGKILL");
    await once(child, "exit");
  });
}

/** A folder that lasts until the test ends. */
export async function scratchFolder(purpose: string): Promise<string> {
  const folder = await mkdtemp(join(tmpdir(), `tidegate-${purpose}-`));
  onTestFinished(() => rm(folder, { recursive: true, maxRetries: 3 }));
  return folder;
}
