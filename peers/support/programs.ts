import { execFile } from "node:child_process";
import { join } from "node:path";
import { packageRoot } from "@/lib/platform/paths";

export type Place = { cwd?: string; env?: Record<string, string> };
export type Finished = { code: number; stdout: string; output: string };

/** Runs a program to its end, with any exit code. `output` is both of its streams. */
export function runProgram(program: string, args: string[], { cwd, env }: Place = {}): Promise<Finished> {
  return new Promise((resolve, reject) => {
    const options = { cwd, env: { ...process.env, ...env }, maxBuffer: 2 ** 26 };
    execFile(program, args, options, (error, stdout, stderr) => {
      const code = error ? error.code : 0;
      if (typeof code === "number") resolve({ code, stdout, output: stderr + stdout });
      else reject(error);
    }).stdin?.end();
  });
}

/** Runs the `tidegate` command as a user does. */
export function runTidegate(args: string[], place: Place): Promise<Finished> {
  return runProgram(process.execPath, [join(packageRoot(), "scripts", "tidegate.mjs"), ...args], place);
}
