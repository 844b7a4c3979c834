import { spawn } from "node:child_process";
import { once } from "node:events";
import { accessSync, constants } from "node:fs";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline/promises";

export const isRoot = (): boolean => process.getuid?.() === 0;

export const pathFolders = (): string[] => (process.env.PATH ?? "").split(delimiter).filter(Boolean);

export function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

export function findOnPath(name: string): string | undefined {
  return pathFolders()
    .map((folder) => join(folder, name))
    .find(isExecutable);
}

/** One way to install a program. The first word of a command is the package manager. */
export type Installer = { needsRoot: boolean; commands: [string, ...string[]][] };

export const apt = (...words: string[]): Installer => ({
  needsRoot: true,
  commands: [
    ["apt-get", "update"],
    ["apt-get", "install", "-y", ...words],
  ],
});

const needsSudo = (installer: Installer): boolean => installer.needsRoot && !isRoot();

function commandsOf(installer: Installer): Installer["commands"] {
  return installer.commands.map((command) => (needsSudo(installer) ? ["sudo", ...command] : command));
}

function asTyped(installer: Installer): string {
  const quote = (word: string): string =>
    /^[\w@=./:-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
  return commandsOf(installer)
    .map((command) => command.map(quote).join(" "))
    .join(" && ");
}

async function confirm(question: string): Promise<boolean> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  try {
    // Ctrl-C and Ctrl-D close the prompt with no answer.
    const closed = once(terminal, "close").then(() => "no");
    const answer = await Promise.race([terminal.question(`${question} [Y/n] `).catch(() => "no"), closed]);
    return /^(y|yes|)$/i.test(answer.trim());
  } finally {
    terminal.close();
  }
}

async function succeeds([program, ...args]: [string, ...string[]]): Promise<boolean> {
  const env = { ...process.env, DEBIAN_FRONTEND: "noninteractive" };
  const [code] = await once(spawn(program, args, { env, stdio: ["ignore", 2, 2] }), "exit").catch(() => [1]);
  return code === 0;
}

/**
 * Asks first on a terminal. With none, installs only if that needs no further rights, and otherwise
 * throws the exact command. `otherwise` is the way out that needs no install: "set DATABASE_URL".
 */
export async function offerInstall(what: string, installers: Installer[], otherwise: string): Promise<void> {
  const present = installers.filter(({ commands }) =>
    commands.every(([program]) => isExecutable(program) || findOnPath(program)),
  );
  const installer = present.find((candidate) => !needsSudo(candidate)) ?? present[0];
  if (!installer) throw new Error(`${what} is not installed. Install it, or ${otherwise}.`);

  const command = asTyped(installer);
  const agreed =
    process.stdin.isTTY && process.stderr.isTTY
      ? await confirm(`${what} is not installed. Run \`${command}\`?`)
      : !needsSudo(installer);
  if (!agreed) throw new Error(`${what} is not installed. Run \`${command}\`, or ${otherwise}.`);

  console.error(`Installing ${what}: ${command}`);
  // Only the last command decides: one broken source fails `apt-get update`, yet the install works.
  let installed = false;
  for (const step of commandsOf(installer)) installed = await succeeds(step);
  if (!installed) throw new Error(`\`${command}\` failed. Install ${what} yourself, or ${otherwise}.`);
}
