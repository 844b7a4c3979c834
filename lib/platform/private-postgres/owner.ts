import { execFile, spawnSync } from "node:child_process";
import { promisify } from "node:util";
import { isRoot } from "../programs";

/** Whom Postgres runs as. Unset means this user; root needs another, since Postgres refuses root. */
export type Owner = { uid: number; gid: number } | undefined;

/** Where root keeps what the unprivileged user must reach. */
export const SYSTEM_FOLDER = "/var/lib/tidegate";

export function unprivilegedOwner(): Owner {
  if (!isRoot()) return undefined;
  for (const user of ["postgres", "nobody"]) {
    const id = (flag: string): number => Number(spawnSync("id", [flag, user], { encoding: "utf8" }).stdout);
    if (id("-u") > 0) return { uid: id("-u"), gid: id("-g") };
  }
  throw new Error("Postgres cannot run as root. Create a `postgres` user, or set DATABASE_URL.");
}

/** The environment is bare, so that no PGDATA or PGPORT steers Postgres and none of our secrets reach it. */
export async function runAs(owner: Owner, program: string, args: string[]): Promise<string> {
  const { PATH, LD_LIBRARY_PATH, NODE_ENV } = process.env;
  const env = { PATH, LD_LIBRARY_PATH, NODE_ENV, LC_ALL: "C" };
  return (await promisify(execFile)(program, args, { ...owner, cwd: "/", env })).stdout;
}

export function canEnter(owner: Owner, folder: string): boolean {
  return spawnSync("/bin/sh", ["-c", 'cd "$0"', folder], { ...owner, cwd: "/" }).status === 0;
}
