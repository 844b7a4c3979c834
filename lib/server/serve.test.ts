import { once } from "node:events";
import { existsSync, readFileSync, statSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { ADMIN_TOKEN, SECRET, testApi } from "@/lib/testing/api";
import { startNode } from "@/lib/testing/child";
import { createHome, removeHome } from "@/lib/testing/home";
import { urlFor } from "@/lib/testing/postgres";
import { READY, spawnTidegate } from "@/lib/testing/process";
import { API_SERVER, CLI } from "@/lib/testing/programs";

const USER = { name: "Approver", email: "approver@example.com", role: "approver" };

function serve(env) {
  const defaults = { PORT: "0", HOST: undefined, DATABASE_URL: undefined, TIDEGATE_SECRET: undefined };
  const child = startNode([API_SERVER], {
    ...defaults,
    TIDEGATE_ADMIN_TOKEN: ADMIN_TOKEN,
    ...env,
  });
  onTestFinished(async () => void (await child.signal("SIGTERM")));
  return child;
}

test("the private Postgres survives kill -9, refuses a second Tidegate, serves a password reset, and stops on SIGTERM", async () => {
  const home = createHome();
  onTestFinished(() => removeHome(home));
  const first = serve({ TIDEGATE_HOME: home });
  await testApi((await first.waitFor(READY))[1]).post("/users", USER);
  const secret = readFileSync(join(home, "secret"), "utf8");
  expect(statSync(join(home, "secret")).mode & 0o777).toBe(0o600);
  await first.signal("SIGKILL");

  const restarted = serve({ TIDEGATE_HOME: home });
  const api = testApi((await restarted.waitFor(READY))[1]);
  const rival = serve({ TIDEGATE_HOME: home });
  expect(await rival.exited).toBe(1);
  expect(rival.output()).toContain("Another Tidegate is using");
  expect(await api.get("/users")).toMatchObject({ items: [USER] });
  expect(readFileSync(join(home, "secret"), "utf8")).toBe(secret);

  const resetPassword = async (email: string) => {
    const args = [CLI, "reset-password", email];
    const command = startNode(args, { TIDEGATE_HOME: home, DATABASE_URL: undefined });
    return { code: await command.exited, output: command.output() };
  };
  const code = /\/setup#(\w+)/.exec((await resetPassword(USER.email.toUpperCase())).output)?.[1];
  expect(await api.post("/setup", { code, password: "a new password for tests" })).toMatchObject({
    ...USER,
    state: "active",
  });

  expect(await restarted.signal("SIGTERM")).toBe(0);
  expect(existsSync(join(home, "postgres/data/postmaster.pid"))).toBe(false);
  expect(await resetPassword("nobody@example.com")).toEqual({
    code: 1,
    output: expect.stringContaining("There is no user"),
  });
  expect(existsSync(join(home, "postgres/data/postmaster.pid"))).toBe(false);
});

test("a request that is under way is answered, however often the stop signal comes", async () => {
  const tidegate = await spawnTidegate();
  onTestFinished(tidegate.stop);
  const headers = { authorization: `Bearer ${ADMIN_TOKEN}`, expect: "100-continue" };
  const slow = request(`${tidegate.url}/api/v1/users`, { method: "POST", headers });
  await once(slow, "continue");

  const exited = tidegate.kill("SIGINT");
  await expect.poll(tidegate.output).toContain("Stopping");
  void tidegate.kill("SIGINT");
  const [response] = await once(slow.end(JSON.stringify(USER)), "response");
  expect(response.resume().statusCode).toBe(201);
  expect(await exited).toBe(0);
});

test("a database that refuses the sign-in gets one line, without the password", async () => {
  const url = urlFor("postgres", { name: "no_such_role", password: "hunter2" });
  const child = serve({ DATABASE_URL: url, TIDEGATE_SECRET: SECRET });
  expect(await child.exited).toBe(1);
  expect(child.output()).toMatch(
    /^tidegate: Cannot use the database at .*no_such_role.*Check DATABASE_URL\.\n$/,
  );
  expect(child.output()).not.toContain("hunter2");
});
