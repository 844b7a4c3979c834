import pg from "pg";
import { expect, onTestFinished, test } from "vitest";
import { clusterUrl } from "@/lib/testing/postgres";
import { startTripwire } from "@/lib/testing/tripwire";
import { watchForLostAnswers } from "./lost-answers";

test("when a failover leaves a whole pool talking to no one, only one query pays for it", async () => {
  let primary = 1;
  const wire = await startTripwire(clusterUrl(), () => {
    const own = primary;
    return { request: () => own === primary, reply: () => true };
  });
  const pool = new pg.Pool({ connectionString: wire.url, idleTimeoutMillis: 0 });
  pool.on("error", () => undefined).on("connect", (client) => client.on("error", () => undefined));
  watchForLostAnswers(pool, `${wire.url}?connect_timeout=1`);
  onTestFinished(() => pool.end().then(wire.close));
  for (const client of await Promise.all([1, 2, 3].map(() => pool.connect()))) client.release();

  primary = 2;
  await expect(pool.query("SELECT 1")).rejects.toMatchObject({ code: "ETIMEDOUT" });
  expect((await pool.query("SELECT 2 AS answer")).rows).toEqual([{ answer: 2 }]);
});

test("pg still keeps on a client what the watch reads", async () => {
  const client = new pg.Client(clusterUrl());
  await client.connect();
  onTestFinished(() => client.end());
  const answer = client.query("SELECT pg_backend_pid() AS pid");
  expect(client.readyForQuery).toBe(false);
  expect((await answer).rows).toEqual([{ pid: client.processID }]);
  expect(client.readyForQuery).toBe(true);
  expect(client.connection.stream.bytesRead).toBeGreaterThan(0);
});
