import { beforeAll, expect, onTestFinished, test } from "vitest";
import type { ApiReply, TestApi } from "@/lib/testing/api";
import { orders, type TestPipeline, withWarehouse } from "@/lib/testing/gate";
import { createPerson, createPipelineToken } from "@/lib/testing/people";
import { connect, sql } from "@/lib/testing/postgres";
import { withTidegate } from "@/lib/testing/tidegate";
import { QUEUES, type Queue } from "./admission";

const tidegate = withTidegate();
const gate = withWarehouse(tidegate);
const SURPLUS = 5;
let pipeline: TestPipeline;
let token: TestApi;
let person: TestApi;

beforeAll(async () => {
  pipeline = await gate.pipeline();
  token = (await createPipelineToken(tidegate.url, [pipeline.name])).api;
  person = (await createPerson(tidegate.url, "viewer")).api;
});

/** Runs `statement` in a transaction, and gives the function that ends it. */
async function holding(url: string, statement: string): Promise<() => Promise<void>> {
  const client = await connect(url);
  await client.query(`BEGIN; ${statement}`);
  return () => client.end();
}

/**
 * Sends more than a queue holds while none of it can end. Exactly the surplus must be turned away, people and the
 * health check must be served meanwhile, and the rest must succeed once `release` lets them.
 */
async function flood(queue: Queue, send: () => Promise<ApiReply<unknown>>, release: () => Promise<unknown>) {
  // Smaller queues, since all that one takes has to be served in the end. Where calls can wait, the number
  // that run at once was fixed when the queue was made.
  const usual = { ...QUEUES[queue] };
  Object.assign(QUEUES[queue], {
    atOnce: usual.waiting === 0 ? 2 : usual.atOnce,
    waiting: Math.min(usual.waiting, 4),
  });
  onTestFinished(() => void Object.assign(QUEUES[queue], usual));
  const room = QUEUES[queue].atOnce + QUEUES[queue].waiting;
  const replies: ApiReply<unknown>[] = [];
  const sent = Array.from({ length: room + SURPLUS }, async () => replies.push(await send()));
  try {
    await expect.poll(() => replies.length).toBeGreaterThanOrEqual(SURPLUS);
    expect((await person.call("GET", "/me/tokens")).status).toBe(200);
    expect((await fetch(`${tidegate.url}/api/health`)).status).toBe(200);
  } finally {
    await release();
    await Promise.all(sent);
  }
  const refused = replies.filter(({ status }) => status !== 200);
  expect(refused.map(({ status, headers }) => [status, headers.get("retry-after")])).toEqual(
    Array(SURPLUS).fill([503, "2"]),
  );
  expect(refused[0]?.body).toMatchObject({
    error: { message: expect.stringContaining(`${queue} from tokens`) },
  });
}

test("a flood of calls that each hold a connection leaves connections for people", async () => {
  const release = await holding(tidegate.databaseUrl, "LOCK pipelines");
  await flood("calls", () => token.call("GET", `/pipelines/${pipeline.name}/watermarks`), release);
});

test("a flood of uploads is bounded, and what was taken is stored", async () => {
  let run = 0;
  const report = () => ({ run: `run ${run++}`, results: [{ name: "fine", status: "pass" }] });
  const release = await holding(tidegate.databaseUrl, "LOCK results IN SHARE MODE");
  await flood("uploads", () => token.call("POST", `/pipelines/${pipeline.name}/audits`, report()), release);
  expect(await sql(tidegate.databaseUrl, "SELECT FROM results")).toHaveLength(run - SURPLUS);
});

test("an export keeps its turn until it has been sent", async () => {
  const release = await holding(tidegate.databaseUrl, "LOCK actions");
  await flood("exports", () => tidegate.api.call("GET", "/actions/export"), release);
});

test("a flood of submits behind a busy store is bounded, and seals once", async () => {
  const publish = await pipeline.open();
  await pipeline.write(publish, orders(1, 2));
  const release = await holding(
    gate.warehouse.writer.url,
    `INSERT INTO "${publish.branch}".orders VALUES (3)`,
  );
  await flood("store calls", () => token.call("POST", `/publishes/${publish.id}/submit`), release);
  await pipeline.approve(await pipeline.settled(publish));
  expect(await pipeline.ids()).toEqual([1, 2]);
});

test("a flood of long polls is bounded, and leaves a token's other calls served", async () => {
  const publish = await pipeline.open();
  const setState = (state: string) =>
    sql(tidegate.databaseUrl, "UPDATE publishes SET state = $1 WHERE id = $2", [state, publish.id]);
  await setState("auditing");
  await flood(
    "long polls",
    () => token.call("GET", `/publishes/${publish.id}?wait=30`),
    async () => {
      expect(await token.get(`/publishes/${publish.id}`)).toMatchObject({ state: "auditing" });
      await setState("writing");
    },
  );
});
