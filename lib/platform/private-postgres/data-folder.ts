import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { messageOf } from "@/lib/model/common/errors";
import { isRoot } from "../programs";
import { findBinaries } from "./binaries";
import { canEnter, type Owner, runAs, SYSTEM_FOLDER, unprivilegedOwner } from "./owner";

export const SUPERUSER = "tidegate";

// Plain C comes last, since under it only ASCII letters have a case.
const LOCALES = ["C.UTF-8", "en_US.UTF-8", "C"];

export type DataFolder = { data: string; log: string; bin: string; owner: Owner };

/** Lets the owner pass through the home, unless it holds files that are not ours to expose. */
function allowPassage(home: string, owner: Owner): boolean {
  if (canEnter(owner, home)) return true;
  const onlyOurs = fs.readdirSync(home).every((name) => /^(secret|postgres)/.test(name));
  if (!onlyOurs || !canEnter(owner, dirname(fs.realpathSync(home)))) return false;
  fs.chmodSync(home, fs.statSync(home).mode | 0o011);
  return true;
}

function createFolder(home: string, folder: string, owner: Owner): void {
  if (!owner || allowPassage(home, owner)) {
    fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
  } else {
    // Opening up a folder such as /root is not our decision, so the data goes where the owner can reach it.
    if (fs.mkdirSync(SYSTEM_FOLDER, { recursive: true })) fs.chmodSync(SYSTEM_FOLDER, 0o755);
    const outside = fs.mkdtempSync(join(SYSTEM_FOLDER, "postgres-"));
    fs.symlinkSync(outside, folder);
    console.error(`Postgres cannot run as root or enter ${home}, so its data is in ${outside}.`);
  }
  if (owner) fs.chownSync(folder, owner.uid, owner.gid);
}

/** Works in a draft, so that an interrupted first start never leaves half a cluster in place. */
async function initialise(data: string, bin: string, owner: Owner, password: string): Promise<void> {
  const draft = fs.mkdtempSync(`${data}-draft-`);
  const [cluster, passwordFile] = [join(draft, "data"), join(draft, "password")];
  fs.writeFileSync(passwordFile, password, { mode: 0o600 });
  if (owner) for (const path of [passwordFile, draft]) fs.chownSync(path, owner.uid, owner.gid);
  const options = [
    "-D",
    cluster,
    "-U",
    SUPERUSER,
    "--pwfile",
    passwordFile,
    "--auth=scram-sha-256",
    "-E",
    "UTF8",
  ];
  let failure: unknown;
  try {
    for (const locale of LOCALES) {
      try {
        await runAs(owner, join(bin, "initdb"), [...options, `--locale=${locale}`]);
        return fs.renameSync(cluster, data);
      } catch (error) {
        if (fs.existsSync(join(data, "PG_VERSION"))) return;
        failure = error;
      }
    }
    throw new Error(
      `Cannot create the private database: ${messageOf(failure).trim().split("\n").slice(1).join(" ") || messageOf(failure)}`,
    );
  } finally {
    fs.rmSync(draft, { recursive: true, force: true });
  }
}

/** The cluster under `home` with the programs that match it, created on first use. */
export async function prepareDataFolder(home: string, password: string): Promise<DataFolder> {
  const folder = join(home, "postgres");
  const versionFile = join(folder, "data", "PG_VERSION");

  if (fs.existsSync(versionFile)) {
    const { uid, gid } = fs.statSync(versionFile);
    const owner = isRoot() ? { uid, gid } : undefined;
    const real = fs.realpathSync(folder);
    if (owner && !canEnter(owner, real) && !(allowPassage(home, owner) && canEnter(owner, real))) {
      throw new Error(
        `User ${uid} owns the private database but cannot enter ${real}. Move TIDEGATE_HOME to where it can.`,
      );
    }
    const major = Number.parseInt(fs.readFileSync(versionFile, "utf8"), 10);
    return {
      data: join(real, "data"),
      log: join(real, "log"),
      owner,
      bin: (await findBinaries({ owner, major })).folder,
    };
  }

  if (!fs.existsSync(folder) && fs.lstatSync(folder, { throwIfNoEntry: false })) {
    throw new Error(
      `The private database at ${fs.readlinkSync(folder)} is gone. Restore it, or delete ${folder} to start empty.`,
    );
  }
  const bin = (await findBinaries()).folder;
  // Looked up after the install, which may have created the `postgres` user.
  const owner = unprivilegedOwner();
  if (!fs.existsSync(folder)) createFolder(home, folder, owner);
  await initialise(join(fs.realpathSync(folder), "data"), bin, owner, password);
  return prepareDataFolder(home, password);
}
