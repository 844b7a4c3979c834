import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import type { Page } from "@/lib/model/common/paging";
import type { PublishSummary } from "@/lib/model/publishes/publish";
import { startNode } from "@/lib/testing/child";
import { withWarehouse } from "@/lib/testing/gate";
import { createPipelineToken } from "@/lib/testing/people";
import { serve } from "@/lib/testing/serve";
import { withTidegate } from "@/lib/testing/tidegate";
import { sweepTarget } from "@/lib/upkeep/hygiene/sweep";

const tidegate = withTidegate();
const gate = withWarehouse(tidegate);

const KILLS = Number(process.env.TIDEGATE_STREAM_KILLS ?? 9);
const BATCH_ROWS = 200;
const example = (file: string) => readFileSync(`examples/stream/${file}`, "utf8");

const DEFINITION = parse(example("tidegate.yml"));
// With no key to refuse a doubled row, only the watermark and the batches' keys prevent one.
delete DEFINITION.tables[0].key;

const list = (query: string) => tidegate.api.get<Page<PublishSummary>>(`/publishes?${query}`);
const offset = async () => (await tidegate.api.get("/pipelines/readings/watermarks")).values.offset;

/** Adds batches to the log, each with some readings that fail their check. */
const produce = (batches: number, implausible: number) =>
  gate.warehouse.writer.sql(
    `INSERT INTO sample_log.readings (sensor, celsius)
     SELECT n, CASE WHEN n % ${BATCH_ROWS} < ${implausible} THEN 999 ELSE 20 END
     FROM generate_series(1, ${batches * BATCH_ROWS}) AS n`,
  );

/** The positions that are not in exactly one of the table and its quarantine, and in the right one. */
const misplaced = async () =>
  (
    await gate.warehouse.admin.sql(
      `SELECT position::int FROM (
         SELECT position, celsius = 999 AS is_bad, 1 AS side FROM sample_log.readings
         UNION ALL SELECT position, false, -1 FROM sensors.readings
         UNION ALL SELECT (data->>'position')::bigint, true, -1 FROM sensors.readings_quarantine) AS sides
       GROUP BY position, is_bad HAVING sum(side) <> 0 ORDER BY 1`,
    )
  ).map(({ position }) => position);

/** Passes the stream's calls on. `midLoop` runs once, after it has read its offset and before it looks up that batch. */
async function startRelay({ losesSubmits = false } = {}) {
  const hooks: { midLoop?: () => Promise<unknown> } = {};
  const { url, stop } = await serve(async ({ url: path, method, headers }, body, response) => {
    if (losesSubmits && path?.endsWith("/submit")) return response.destroy();
    const { midLoop } = hooks;
    if (midLoop && path?.includes("?key=")) {
      hooks.midLoop = undefined;
      await midLoop();
    }
    const reply = await fetch(tidegate.url + path, {
      method,
      headers: { authorization: String(headers.authorization), "content-type": "application/json" },
      body: body.length > 0 ? body : undefined,
    });
    response.writeHead(reply.status).end(await reply.text());
  });
  onTestFinished(stop);
  return Object.assign(hooks, { url });
}

async function startStream(token: string, url: string) {
  const stream = startNode(["examples/stream/stream.mjs"], {
    TIDEGATE_URL: url,
    TIDEGATE_TOKEN: token,
    WAREHOUSE_URL: gate.warehouse.writer.url,
    BATCH_ROWS: String(BATCH_ROWS),
    PAUSE_MS: "20",
  });
  onTestFinished(async () => void (await stream.signal("SIGKILL")));
  return stream;
}

test("the example stream, killed again and again, loses and doubles no row", {
  timeout: KILLS * 15_000,
}, async () => {
  await tidegate.api.put("/pipelines/readings", DEFINITION);
  const { token } = await createPipelineToken(tidegate.url, ["readings"]);
  await gate.warehouse.writer.sql(example("source.sql"));

  // However late the first kill comes, it finds a branch that was not submitted.
  const deaf = await startRelay({ losesSubmits: true });
  let batches = 0;
  for (const [kill, delayMs] of fc.sample(fc.nat(30), { numRuns: KILLS, seed: 1 }).entries()) {
    const wanted = (await offset()) / BATCH_ROWS + 4;
    await produce(Math.max(wanted - batches, 0), 1);
    batches = Math.max(batches, wanted);
    const stream = await startStream(token, kill === 0 ? deaf.url : tidegate.url);
    await stream.waitFor([/opened/, /written/, /submitted/][kill % 3] as RegExp);
    await sleep(delayMs);
    await stream.signal("SIGKILL");
  }

  await produce(6, 1);
  const end = (batches + 6) * BATCH_ROWS;
  const relay = await startRelay();
  const stream = await startStream(token, relay.url);
  await stream.waitFor(new RegExp(`after-${end}: nothing new`));
  expect([await misplaced(), await offset()]).toEqual([[], end]);
  expect((await list("state=abandoned")).items.length).toBeGreaterThan(0);

  // Past the tolerance it waits, until a person skips the batch. They do so at the worst moment, when the offset
  // that it has just read is about to be out of date.
  await produce(1, 3);
  await produce(1, 0);
  const [, blocked] = await stream.waitFor(/blocked.*\/publishes\/(\w+)/);
  expect(await offset()).toBe(end);
  relay.midLoop = () => tidegate.api.post(`/publishes/${blocked}/skip`, { reason: "a broken sensor" });
  await stream.waitFor(new RegExp(`after-${end + 2 * BATCH_ROWS}: nothing new`));
  expect(await misplaced()).toEqual(Array.from({ length: BATCH_ROWS }, (_, n) => end + n + 1));
});

test("its batches fold into one line of a list, and are one job and one dataset in the graph", async () => {
  const all = (await list("pipeline=readings&limit=500")).items;
  const lines: PublishSummary[] = [];
  for (let cursor: string | null = ""; cursor !== null; ) {
    const page = await list(`fold=true&limit=2${cursor && `&cursor=${cursor}`}`);
    lines.push(...page.items);
    cursor = page.next;
  }
  expect(lines.slice(0, 4)).toMatchObject([
    { state: "published" },
    { state: "abandoned", reason: "The offset moved as this batch began." },
    { skipped: true },
    { folded: { within: expect.any(String) } },
  ]);

  const unfolded: PublishSummary[] = [];
  for (const line of lines) {
    const hidden = line.folded ? (await list(`limit=500&within=${line.folded.within}`)).items : [];
    expect(hidden.map(({ state }) => state)).toEqual(Array(line.folded?.count ?? 0).fill("published"));
    unfolded.push(line, ...hidden);
  }
  expect(unfolded.map(({ id }) => id)).toEqual(all.map(({ id }) => id));
  await expect
    .poll(() => tidegate.api.get("/stats"))
    .toMatchObject({ pendingEvents: 0, jobs: 1, datasets: 1 });
});

test("clean-up leaves the schemas of only its newest batches, and every row", async () => {
  const before = await misplaced();
  const schemas = async () =>
    (await gate.warehouse.admin.sql("SELECT FROM pg_namespace WHERE nspname ~ '^(wap|tidegate)_'")).length;
  const definition = { ...DEFINITION, retention: { versions: 2, rollbacks: 1 } };
  await tidegate.api.put("/pipelines/readings", definition);
  await sweepTarget({ storeName: "warehouse", target: "sensors" }, AbortSignal.timeout(60_000));
  // A version and its row images for each of three live batches, and of three that never went live.
  await expect.poll(schemas).toBeLessThanOrEqual(12);
  expect(await misplaced()).toEqual(before);
});
