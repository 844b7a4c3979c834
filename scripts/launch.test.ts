import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { quietPort } from "@/lib/testing/ports";
import { root } from "./steps/step.mjs";

// A clone with no dependencies and no npm in reach, so a line can only come from before the slow work.
const clone = mkdtempSync(join(tmpdir(), "tidegate-"));
for (const path of ["scripts", "lib/cli", "lib/server", "lib/platform"])
  cpSync(join(root, path), join(clone, path), { recursive: true });
afterAll(() => rmSync(clone, { recursive: true }));

function refusal(env, nodeOptions = []) {
  const args = [...nodeOptions, "scripts/tidegate.mjs", "serve"];
  const options = { cwd: clone, env: { PATH: clone, PORT: "0", ...env }, encoding: "utf8" };
  const { status, stdout, stderr } = spawnSync(process.execPath, args, options);
  expect([status, stdout]).toEqual([1, ""]);
  expect(stderr).toMatch(/^tidegate: .*\n$/);
  return stderr;
}

async function listen() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close());
  return server.address().port;
}

test.each([
  [{ PORT: "http" }, 'PORT is "http"'],
  [{ PORT: "70000" }, 'PORT is "70000"'],
  [{ TIDEGATE_SECRET: "short" }, "TIDEGATE_SECRET has 5 characters, and needs 32"],
  [{ TIDEGATE_PUBLIC_URL: "tidegate.example.com" }, "TIDEGATE_PUBLIC_URL must be an address"],
  [{ DATABASE_URL: "mysql://localhost/tidegate" }, "DATABASE_URL must look like postgresql://"],
])("%o gets one line", (env, line) => {
  expect(refusal(env)).toContain(line);
});

test("a busy port gets one line", async () => {
  const port = await listen();
  expect(refusal({ PORT: String(port) })).toContain(`Port ${port} is already in use`);
});

test("an unreachable database gets one line, without its password", async () => {
  const port = await quietPort();
  const line = refusal({ DATABASE_URL: `postgresql://me:hunter2@127.0.0.1:${port}/tidegate` });
  expect(line).toContain(`Cannot reach the database at 127.0.0.1:${port} (ECONNREFUSED)`);
  expect(line).not.toContain("hunter2");
});

test("a Node that is too old gets one line", () => {
  const pretend = join(clone, "old-node.cjs");
  writeFileSync(pretend, 'Object.defineProperty(process.versions, "node", { value: "20.18.3" });');
  expect(refusal({}, ["--require", pretend])).toContain("This is Node 20.18.3. Install Node 20.19 or later");
});
