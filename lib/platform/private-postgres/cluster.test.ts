import { once } from "node:events";
import { mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { createHome, removeHome } from "@/lib/testing/home";
import { sql } from "@/lib/testing/postgres";
import { startPrivatePostgres } from "./cluster";

function newHome() {
  const home = createHome();
  onTestFinished(() => removeHome(home));
  return home;
}

async function start(home) {
  const postgres = await startPrivatePostgres(home);
  onTestFinished(postgres.stop);
  return postgres;
}

afterEach(() => vi.unstubAllEnvs());

test("the cluster is UTF-8, listens on loopback alone and asks for its password", async () => {
  const home = newHome();
  const { url } = await start(home);
  const settings = `SELECT current_setting('server_encoding') AS encoding, lower('É') AS lower,
    current_setting('listen_addresses') AS listen, current_setting('unix_socket_directories') AS sockets,
    current_setting('fsync') AS fsync`;
  expect(await sql(url, settings)).toEqual([
    { encoding: "UTF8", lower: "é", listen: "127.0.0.1", sockets: "", fsync: "on" },
  ]);
  await expect(sql(url.replace(/:\w+@/, ":wrong@"), "SELECT 1")).rejects.toThrow(
    "password authentication failed",
  );
  expect(statSync(join(home, "postgres-password")).mode & 0o777).toBe(0o600);

  await expect(startPrivatePostgres(home)).rejects.toThrow(`Another Tidegate is using ${home}`);
  await sql(url, "CREATE ROLE sample");
  await sql(url, "CREATE DATABASE sample OWNER sample");
});

test("a cluster that dies is started again at the same address, and claimed again", async () => {
  const home = newHome();
  const { url } = await start(home);
  const startedAt = "SELECT pg_postmaster_start_time()::text AS at FROM pg_locks WHERE locktype = 'advisory'";
  const [before] = await sql(url, startedAt);
  process.kill(
    Number.parseInt(readFileSync(join(home, "postgres/data/postmaster.pid"), "utf8"), 10),
    "SIGQUIT",
  );
  await expect
    .poll(() => sql(url, startedAt), { interval: 250 })
    .toEqual([{ at: expect.not.stringContaining(before.at) }]);
});

test("a restart keeps the data and the port, and moves only while the port is taken", async () => {
  const home = newHome();
  const first = await start(home);
  await sql(first.url, "CREATE TABLE kept AS SELECT 7 AS n");
  await first.stop();
  await expect(sql(first.url, "SELECT 1")).rejects.toThrow("ECONNREFUSED");

  const squatter = createServer().listen(Number(new URL(first.url).port), "127.0.0.1");
  await once(squatter, "listening");
  const moved = await start(home);
  squatter.close();
  expect(moved.url).not.toBe(first.url);
  await moved.stop();

  // As after a reboot, the process id that was left behind now belongs to another program.
  writeFileSync(join(home, "postgres/data/postmaster.pid"), `${process.pid}\n`);
  const back = await start(home);
  expect(back.url).toBe(first.url);
  expect(await sql(back.url, "SELECT n FROM kept")).toEqual([{ n: 7 }]);
});

test("a home inside a folder that only this user can enter works, and the folder stays closed", async () => {
  const closed = newHome();
  const home = join(closed, "it's my home");
  onTestFinished(() => removeHome(home));
  const { url } = await start(home);
  expect(await sql(url, "SELECT 1 AS n")).toEqual([{ n: 1 }]);
  expect(statSync(closed).mode & 0o777).toBe(0o700);
});

test("data from another major version is left alone, and that version is asked for", async () => {
  const home = newHome();
  const postgres = await start(home);
  await postgres.stop();
  const versionFile = join(home, "postgres/data/PG_VERSION");
  writeFileSync(versionFile, "99\n");
  // With no package manager in reach, nothing can be installed.
  mkdirSync(join(home, "empty"));
  vi.stubEnv("PATH", join(home, "empty"));

  await expect(startPrivatePostgres(home)).rejects.toThrow("Postgres 99 (which made the private database)");
  expect(readFileSync(versionFile, "utf8")).toBe("99\n");
});
