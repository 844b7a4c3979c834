import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { readFile, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";

const run = promisify(execFile);

/**
 * The `bin` folder of a virtual environment that holds these requirements. It is made once for each
 * Python and list of requirements, and kept in the user's cache folder.
 */
export async function pythonTools(requirementsFile: string): Promise<string> {
  const python = process.env.PYTHON ?? "python3";
  const { stdout: identity } = await run(python, [
    "-c",
    "import sys; print(sys.executable, sys.version)",
  ]).catch(() => {
    throw new Error(`Cannot run \`${python}\`. Install Python 3.10 or later, or name it in PYTHON.`);
  });
  const key = createHash("sha256")
    .update(identity)
    .update(await readFile(requirementsFile))
    .digest("hex");
  const cache = process.env.XDG_CACHE_HOME || join(homedir(), ".cache");
  const folder = join(cache, "tidegate", "venvs", key.slice(0, 16));
  const bin = join(folder, "bin");

  // Written last, so that an install that was cut short is made again.
  const finished = join(folder, "finished");
  if (!existsSync(finished)) {
    console.error(`Installing ${requirementsFile} into ${folder}`);
    await run(python, ["-m", "venv", "--clear", folder]);
    await run(join(bin, "python"), ["-m", "pip", "install", "--quiet", "--requirement", requirementsFile]);
    await writeFile(finished, "");
  }
  return bin;
}
