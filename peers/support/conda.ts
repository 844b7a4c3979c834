import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { rm, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";

const run = promisify(execFile);

/**
 * The folder of an environment that holds a conda-forge package, such as `seaweedfs=4.18`, with its programs
 * in `bin`. It is made once, and kept in the user's cache folder.
 */
export async function condaPackage(
  spec: string,
  cache = process.env.XDG_CACHE_HOME || join(homedir(), ".cache"),
): Promise<string> {
  const folder = join(cache, "tidegate", "conda", spec.replace(/[^\w.]+/g, "-"));

  // Written last, so that an install that was cut short is made again.
  const finished = join(folder, "finished");
  if (!existsSync(finished)) {
    const micromamba = process.env.MAMBA_EXE ?? "micromamba";
    await run(micromamba, ["--version"]).catch(() => {
      throw new Error(`Cannot run \`${micromamba}\`. Install micromamba, or name it in MAMBA_EXE.`);
    });
    console.error(`Installing ${spec} into ${folder}`);
    await rm(folder, { recursive: true, force: true });
    const channel = ["--override-channels", "--channel", "conda-forge"];
    await run(micromamba, ["create", "--yes", "--quiet", "--prefix", folder, ...channel, spec]);
    await writeFile(finished, "");
  }
  return folder;
}
