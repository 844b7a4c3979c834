import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { apt, offerInstall } from "./programs";

const brew = { needsRoot: false, commands: [["brew", "install", "postgresql"]] };
const offer = () => offerInstall("Postgres", [apt("postgresql"), brew], "set DATABASE_URL");

let folder = "";
const calls = () => (existsSync(join(folder, "calls")) ? readFileSync(join(folder, "calls"), "utf8") : "");

function machine(uid, managers, exitCode = 0) {
  vi.spyOn(process, "getuid").mockReturnValue(uid);
  for (const name of managers) {
    const script = `#!/bin/sh\necho ${name} "$@" >> "${folder}/calls"\nexit ${exitCode}\n`;
    writeFileSync(join(folder, name), script, { mode: 0o755 });
  }
}

beforeEach(() => {
  folder = mkdtempSync(join(tmpdir(), "tidegate-"));
  vi.stubEnv("PATH", folder);
  vi.spyOn(console, "error").mockImplementation(() => undefined);
});

afterEach(() => {
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
  rmSync(folder, { recursive: true });
});

test("with no terminal, root installs with apt", async () => {
  machine(0, ["apt-get"]);
  await offer();
  expect(calls()).toBe("apt-get update\napt-get install -y postgresql\n");
});

test("with no terminal, a user gets the exact command instead of a sudo prompt", async () => {
  machine(1000, ["apt-get", "sudo"]);
  await expect(offer()).rejects.toThrow(
    "Postgres is not installed. Run `sudo apt-get update && sudo apt-get install -y postgresql`, or set DATABASE_URL.",
  );
  expect(calls()).toBe("");
});

test("a package manager that needs no further rights is preferred", async () => {
  machine(1000, ["apt-get", "brew"]);
  await offer();
  expect(calls()).toBe("brew install postgresql\n");
});

test("a failed install names its command", async () => {
  machine(1000, ["brew"], 1);
  await expect(offer()).rejects.toThrow("`brew install postgresql` failed");
});
