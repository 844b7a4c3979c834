import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { readFile, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { clusterUrl, connect } from "@/lib/testing/postgres";

const run = promisify(execFile);

/** With the files that it includes. */
async function readRequirements(file: string): Promise<string> {
  const text = await readFile(file, "utf8");
  const included = [...text.matchAll(/^-r (.+)$/gm)].map(([, path = ""]) => join(dirname(file), path));
  return [text, ...(await Promise.all(included.map(readRequirements)))].join("");
}

/**
 * The `bin` folder of a virtual environment that holds these requirements. It is made once for each
 * Python and list of requirements, and kept in the user's cache folder.
 */
export async function pythonTools(requirementsFile: string): Promise<string> {
  // pip is told to compile nothing, so Python must be free to keep the few modules that it compiles.
  delete process.env.PYTHONDONTWRITEBYTECODE;
  const python = process.env.PYTHON ?? "python3";
  const { stdout: identity } = await run(python, [
    "-c",
    "import sys; print(sys.executable, sys.version)",
  ]).catch(() => {
    throw new Error(`Cannot run \`${python}\`. Install Python 3.10 or later, or name it in PYTHON.`);
  });
  const key = createHash("sha256")
    .update(identity)
    .update(await readRequirements(requirementsFile))
    .digest("hex");
  const cache = process.env.XDG_CACHE_HOME || join(homedir(), ".cache");
  const folder = join(cache, "tidegate", "venvs", key.slice(0, 16));
  const bin = join(folder, "bin");

  // Written last, so that an install that was cut short is made again.
  const finished = join(folder, "finished");
  // Two test files may want the same tools at once. Unlike a lock file, this lock ends with its process.
  const turn = await connect(clusterUrl());
  try {
    await turn.query("SELECT pg_advisory_lock(hashtext($1))", [folder]);
    if (existsSync(finished)) return bin;
    console.error(`Installing ${requirementsFile} into ${folder}`);
    await run(python, ["-m", "venv", "--clear", folder]);
    const install = ["install", "--quiet", "--no-compile", "--requirement", requirementsFile];
    await run(join(bin, "python"), ["-m", "pip", ...install]);
    await writeFile(finished, "");
    return bin;
  } finally {
    await turn.end();
  }
}
