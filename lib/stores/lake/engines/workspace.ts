import { mkdirSync, mkdtempSync, readdirSync, realpathSync, rmSync } from "node:fs";
import { hostname, tmpdir } from "node:os";
import { join } from "node:path";
import pLimit, { type LimitFunction } from "p-limit";
import { ByteSize, bytesOf } from "@/lib/model/common/byte-size";
import { setting } from "@/lib/platform/settings.mjs";
import { FileCache } from "./cache";

/** A running query takes one of Node's four pool threads, and its whole memory limit. */
const QUERIES_AT_ONCE = 2;
const DOWNLOADS_AT_ONCE = 8;

type Workspace = { cache: FileCache; queries: LimitFunction; downloads: LimitFunction };

function isRunning(pid: number): boolean {
  try {
    process.kill(pid, 0);
    return true;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}

/** Removes what a killed process left. In a container, the one before us had our pid. */
function sweep(parent: string, prefix: string): void {
  for (const name of readdirSync(parent).filter((name) => name.startsWith(prefix))) {
    const pid = Number(/^(\d+)-\w+$/.exec(name.slice(prefix.length))?.[1]);
    if (!pid || (pid !== process.pid && isRunning(pid))) continue;
    try {
      rmSync(join(parent, name), { recursive: true, force: true });
    } catch {
      // It is another user's.
    }
  }
}

function create(): Workspace {
  const size = setting("TIDEGATE_CACHE_SIZE");
  if (!ByteSize.safeParse(size).success) throw new Error("TIDEGATE_CACHE_SIZE must be a size such as 50GB");
  const parent = process.env.TIDEGATE_CACHE_DIR || tmpdir();
  const prefix = `tidegate-cache-${hostname()}-`;
  mkdirSync(parent, { recursive: true });
  sweep(parent, prefix);
  const folder = realpathSync(mkdtempSync(join(parent, `${prefix}${process.pid}-`)));
  process.once("exit", () => rmSync(folder, { recursive: true, force: true }));
  return {
    cache: new FileCache(folder, bytesOf(size)),
    queries: pLimit(QUERIES_AT_ONCE),
    downloads: pLimit(DOWNLOADS_AT_ONCE),
  };
}

let shared: Workspace | undefined;

/** This process's private folder of fetched files, and its queues. */
export function workspace(): Workspace {
  shared ??= create();
  return shared;
}
