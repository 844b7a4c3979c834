import { gzipSync } from "node:zlib";
import { beforeEach, expect, test } from "vitest";
import { db } from "@/lib/platform/db/client";
import { testApi } from "@/lib/testing/api";
import { dataset, projected, runEvent, send } from "@/lib/testing/lineage";
import { clearLineage, dumpProjection } from "@/lib/testing/lineage-tables";
import { connect } from "@/lib/testing/postgres";
import { spawnTidegate } from "@/lib/testing/process";
import { withTidegate } from "@/lib/testing/tidegate";
import { readLogged } from "../log/log";

const tidegate = withTidegate();
beforeEach(clearLineage);
const post = (body, path = "/lineage") => tidegate.api.call("POST", path, body);
const withJobFacets = (facets) => runEvent("j", [], [], { job: { namespace: "jobs", name: "j", facets } });
const loggedEvents = async () =>
  (await readLogged(db(), await db().lineageEvent.findMany())).map((row) => row.event);

test("an event needs a token", async () => {
  expect((await testApi(tidegate.url, {}).call("POST", "/lineage", runEvent("j", [], []))).status).toBe(401);
  expect(await projected(tidegate.api)).toMatchObject({ events: 0 });
});

test("one event counts once, however it is encoded", async () => {
  const event = runEvent("é", ["a"], ["b"]);
  const text = JSON.stringify(event);
  const spaced = JSON.stringify(event, null, 2).replaceAll("\n", "\r\n");
  await send(
    tidegate.api,
    text,
    spaced,
    `\uFEFF${text}`,
    gzipSync(text),
    Buffer.from(`\uFEFF${text}`, "utf16le"),
  );
  await post([event, event], "/lineage/batch");
  expect(await projected(tidegate.api)).toMatchObject({ events: 1, runs: 1, jobs: 1, datasets: 2 });
  expect(await db().lineageChunk.count()).toBe(1);
});

test("odd events in a batch are taken, and a bad one sinks no other", async () => {
  const odd = String.raw`{"job":{"namespace":"n","name":"a\u0000\ud800 NaN","facets":{"f\u0000":{"x":NaN,"y":-Infinity,"z":"\u0000"}}},"inputs":null}`;
  const { body } = await post(
    `[${odd}, {"job": 3}, {oops}, ${JSON.stringify(runEvent("j", [], []))}]`,
    "/lineage/batch",
  );
  expect(body).toMatchObject({
    status: "partial_success",
    summary: { received: 4, successful: 2, failed: 2 },
    failed_events: [{ index: 1 }, { index: 2 }],
  });
  expect(await projected(tidegate.api)).toMatchObject({ events: 2, jobs: 2, setAsideEvents: 0 });
  expect(await db().lineageNode.count({ where: { name: "a\uFFFD\uFFFD NaN" } })).toBe(1);
});

test("a malformed facet is a doubt, and the event is kept", async () => {
  await send(tidegate.api, runEvent("j", [dataset("a", { schema: { fields: "id" } })], []));
  const { doubts } = await db().lineageEvent.findFirstOrThrow();
  expect(doubts).toEqual([expect.stringContaining("inputs[0].facets.schema")]);
});

test("text that is not JSON is refused with its place, and recorded without its values", async () => {
  const { status, body } = await post('{"job": {"password": "hunter2",\n }');
  expect([status, body.error.message]).toEqual([400, expect.stringMatching(/JSON.*line 2/)]);
  const excerpts = async () => (await db().lineageRefusal.findMany()).map(({ excerpt }) => excerpt);
  await expect.poll(excerpts).toContain('{"job": {"password": …,\n }');
});

test.each([
  ["body size", 413, "/lineage", () => gzipSync(Buffer.alloc(65 * 2 ** 20, " "), { level: 1 })],
  ["nesting", 400, "/lineage", () => "[".repeat(100_000)],
  ["batch length", 413, "/lineage/batch", () => Array(10_001).fill({})],
])("input past the %s limit is refused by name", async (limit, status, path, body) => {
  expect(await post(body(), path)).toMatchObject({
    status,
    body: { error: { message: expect.stringContaining(limit) } },
  });
});

test("an event of 23 MB is taken, and can be read back", { timeout: 60_000 }, async () => {
  const query = "select 1; ".repeat(2_300_000);
  expect(await send(tidegate.api, withJobFacets({ sql: { query } }))).toMatchObject({
    runs: 1,
    setAsideEvents: 0,
  });
  expect((await loggedEvents())[0].job.facets.sql.query === query).toBe(true);
});

test("passwords are in neither the projection nor an event that is read back", async () => {
  const source = dataset(
    "t",
    { dataSource: { uri: "jdbc:postgresql://db/x?password=hunter2" } },
    "mysql://etl:hunter2@db",
  );
  const facets = {
    environmentVariables: { environmentVariables: [{ name: "ANYTHING", value: "hunter2" }] },
    spark_properties: { properties: { "fs.s3a.secret.key": "hunter2" } },
    errorMessage: { message: "cannot reach postgres://etl:p@ss/hunter2@db" },
  };
  await send(tidegate.api, runEvent("j", [source], [], { run: { runId: "r", facets } }));
  const shown = JSON.stringify([await dumpProjection(), await loggedEvents()]);
  expect(shown).toContain("mysql://etl:***@db");
  expect(shown).toContain("ANYTHING");
  expect(shown).not.toContain("hunter2");
});

test("overload gets 503 with Retry-After, and what was waiting is stored", { timeout: 60_000 }, async () => {
  const env = { TIDEGATE_LINEAGE_MAX_MB: "8" };
  const replica = await spawnTidegate({ databaseUrl: tidegate.databaseUrl, env });
  const blocker = await connect(tidegate.databaseUrl);
  try {
    await blocker.query("BEGIN; LOCK lineage_chunks");
    const event = () => runEvent("j", [], [], { padding: "x".repeat(7 * 2 ** 20) });
    const calls = Array.from({ length: 6 }, () => replica.api.call("POST", "/lineage", event()));
    const shed = await Promise.race(calls);
    expect([shed.status, shed.headers.get("retry-after")]).toEqual([503, "1"]);
    await blocker.query("COMMIT");
    const taken = (await Promise.all(calls)).filter(({ status }) => status === 200).length;
    expect(taken).toBeGreaterThan(0);
    expect(await projected(tidegate.api)).toMatchObject({ events: taken });
  } finally {
    await blocker.end();
    await replica.stop();
  }
});

test("with two replicas and one killed, every acknowledged event is there once", {
  timeout: 60_000,
}, async () => {
  const replica = await spawnTidegate({ databaseUrl: tidegate.databaseUrl });
  const acknowledged = [];
  const client = async (lane) => {
    for (let turn = 0; turn < 20; turn++) {
      const event = runEvent(`j${lane % 2}`, ["a"], ["b"]);
      const targets = turn % 2 ? [replica.api, tidegate.api] : [replica.api];
      const replies = await Promise.allSettled(targets.map((api) => api.post("/lineage", event)));
      if (replies.some(({ status }) => status === "fulfilled")) acknowledged.push(event.run.runId);
      if (lane === 0 && turn === 10) await replica.kill();
    }
  };
  await Promise.all(Array.from({ length: 12 }, (_, lane) => client(lane))).finally(replica.stop);
  const { events, runs } = await projected(tidegate.api);
  expect(await db().lineageRun.count({ where: { runId: { in: acknowledged } } })).toBe(acknowledged.length);
  expect(runs).toBe(events);
});
