import { randomInt } from "node:crypto";
import { existsSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { DataFolder } from "./data-folder";
import { runAs } from "./owner";

const WAIT_SECONDS = 120;

function readIfThere(path: string): string {
  try {
    return readFileSync(path, "utf8");
  } catch {
    return "";
  }
}

function isPostgres(pid: number): boolean {
  // After a reboot the number may belong to another program, which only /proc can tell us.
  if (existsSync("/proc/self"))
    return /postgres|postmaster/.test(readIfThere(`/proc/${pid}/cmdline`).split("\0")[0] ?? "");
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

/** The server that runs on this folder now, such as one that a killed Tidegate left. */
export function findRunning({ data }: DataFolder): { port: number; ready: boolean } | undefined {
  const pidFile = join(data, "postmaster.pid");
  const [pid, , , port, , , , status] = readIfThere(pidFile).split("\n");
  if (!pid) return undefined;
  if (isPostgres(Math.abs(Number(pid)))) return { port: Number(port), ready: status?.trim() === "ready" };
  rmSync(pidFile, { force: true });
  return undefined;
}

function isFree(port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const probe = createServer((socket) => socket.destroy()).on("error", () => resolve(false));
    probe.listen(port, "127.0.0.1", () => probe.close(() => resolve(true)));
  });
}

/** The last start's port if it is free, since saved stores may name it. */
async function choosePort(portFile: string): Promise<number> {
  // Below the range that the system hands to outgoing connections.
  const random = (): number => randomInt(20_000, 30_000);
  const kept = Number(readIfThere(portFile));
  let port = kept || random();
  while (!(await isFree(port))) port = random();
  if (!kept) writeFileSync(portFile, `${port}\n`);
  return port;
}

function pgCtl({ bin, data, owner }: DataFolder, ...args: string[]): Promise<string> {
  return runAs(owner, join(bin, "pg_ctl"), ["-D", data, "-w", "-t", String(WAIT_SECONDS), ...args]);
}

async function launch(folder: DataFolder, port: number, settings: Record<string, string>): Promise<void> {
  const options = Object.entries({
    ...settings,
    port,
    listen_addresses: "127.0.0.1",
    unix_socket_directories: "",
  })
    .map(([name, value]) => `-c ${name}=${value}`)
    .join(" ");
  if (existsSync(folder.log)) renameSync(folder.log, `${folder.log}.previous`);
  try {
    await pgCtl(folder, "-l", folder.log, "-o", options, "start");
  } catch {
    if (findRunning(folder)) return;
    const cause = /(?:FATAL|PANIC): +(.*)/.exec(readIfThere(folder.log))?.[1] ?? "no cause was logged";
    throw new Error(`The private Postgres did not start: ${cause}. Its log is ${folder.log}.`);
  }
}

/** Starts the server unless it runs already, and gives its port. With `port`, no other will do. */
export async function startPostmaster(
  folder: DataFolder,
  portFile: string,
  settings: Record<string, string>,
  port?: number,
): Promise<number> {
  const deadline = Date.now() + WAIT_SECONDS * 1000;
  while (Date.now() < deadline) {
    const running = findRunning(folder);
    if (running?.ready) return running.port;
    if (running) await sleep(100);
    else await launch(folder, port ?? (await choosePort(portFile)), settings);
  }
  throw new Error(`The private Postgres was not ready after ${WAIT_SECONDS} s. Its log is ${folder.log}.`);
}

export async function stopPostmaster(folder: DataFolder): Promise<void> {
  if (findRunning(folder)) await pgCtl(folder, "-m", "fast", "stop");
}
