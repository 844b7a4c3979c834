import { type ChildProcess, spawn } from "node:child_process";
import { packageRoot } from "@/lib/platform/paths";

export type Env = Record<string, string | undefined>;

export type Child = {
  pid: number;
  /** Its stdout and stderr so far. */
  output(): string;
  /** Gives the first match in the output, and throws if the process ends without one. */
  waitFor(pattern: RegExp): Promise<RegExpExecArray>;
  /** The exit code, or null if a signal ended it. */
  exited: Promise<number | null>;
  signal(signal: NodeJS.Signals): Promise<number | null>;
};

const running = new Set<ChildProcess>();
process.on("exit", () => {
  for (const child of running) child.kill("SIGTERM");
});

/** Starts a program in the project's folder. A variable that `env` leaves undefined is unset. */
export function startChild(program: string, args: string[], env: Env = {}): Child {
  const child = spawn(program, args, {
    cwd: packageRoot(),
    env: { ...process.env, ...env },
    stdio: ["ignore", "pipe", "pipe"],
  });
  running.add(child);
  let output = "";
  const append = (text: string): void => {
    output += text;
    child.emit("output");
  };
  for (const stream of [child.stdout, child.stderr]) stream.setEncoding("utf8").on("data", append);
  child.on("error", (error) => append(error.message));
  const exited = new Promise<number | null>((resolve) => child.on("close", resolve));
  void exited.then(() => running.delete(child));

  return {
    pid: child.pid ?? Number.NaN,
    output: () => output,
    exited,
    waitFor: (pattern) =>
      new Promise((resolve, reject) => {
        const look = (): void => {
          const match = pattern.exec(output);
          if (!match) return;
          child.off("output", look);
          resolve(match);
        };
        child.on("output", look);
        look();
        void exited.then((code) =>
          reject(new Error(`Exited with ${code} before printing ${pattern}:\n${output}`)),
        );
      }),
    signal(signal) {
      child.kill(signal);
      return exited;
    },
  };
}

// Optimising Prisma's WebAssembly takes seconds, which a test's process does not live to repay. A benchmark's does.
const NODE_FLAGS = process.env.VITEST || process.env.TEST_WORKER_INDEX ? ["--liftoff-only"] : [];

export const startNode = (args: string[], env?: Env): Child =>
  startChild(process.execPath, [...NODE_FLAGS, ...args], env);
