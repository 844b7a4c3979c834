import fc from "fast-check";
import { afterAll, beforeAll, expect, test } from "vitest";
import type { PublishView } from "@/lib/model/publishes/publish";
import { testPipeline } from "@/lib/testing/gate";
import { type Batch, LoadModel, MODES, type Mode, type Row } from "@/lib/testing/load-model";
import { spawnTidegate, type TidegateProcess } from "@/lib/testing/process";
import { startTripwire, type Tripwire } from "@/lib/testing/tripwire";
import { createWarehouse, type Warehouse } from "@/lib/testing/warehouse";

// TIDEGATE_MODEL_STEPS=100 runs the long form, in which the server is killed too.
const IS_LONG = process.env.TIDEGATE_MODEL_STEPS !== undefined;
const STEPS = Number(process.env.TIDEGATE_MODEL_STEPS ?? 6);
const SEED = Number(process.env.TIDEGATE_MODEL_SEED ?? 1);
const COMMIT = /SAVEPOINT guarded/;

let tidegate: TidegateProcess;
let warehouse: Warehouse;
let wire: Tripwire;
beforeAll(async () => {
  [tidegate, warehouse] = await Promise.all([spawnTidegate(), createWarehouse()]);
  wire = await startTripwire(warehouse.store.url);
  await tidegate.api.put("/stores/warehouse", { ...warehouse.store, url: wire.url });
});
afterAll(async () => {
  wire.close();
  await tidegate.stop();
  await warehouse.drop();
});

const oneIn = (odds: number) => fc.nat(odds - 1).map((n) => n === 0);
const rows = fc.uniqueArray(
  fc.record({ id: fc.nat(11), value: fc.nat(99) }).map((row): Row => ({ ...row, day: row.id % 4 })),
  { selector: ({ id }) => id, maxLength: 4 },
);
/** The commit, or its answer, is lost. Then the connection breaks, or the server is killed. */
const crash = fc.option(
  fc.record({ lose: fc.constantFrom("request", "reply"), kill: IS_LONG ? oneIn(15) : fc.constant(false) }),
  { freq: 2 },
);
const kind = <Kind extends string>(name: Kind) => fc.constant(name);
const load = fc.record({
  kind: kind("load"),
  ahead: fc.integer({ min: -2, max: 2 }),
  rows,
  isBad: oneIn(6),
  isFresh: oneIn(2),
  writerDies: oneIn(5),
  submits: fc.constantFrom(1, 1, 10),
  decision: fc.constantFrom("approve", "approve", "approve", "approve", "wait", "wait", "reject"),
  crash,
});
const step = fc.oneof(
  { weight: 12, arbitrary: load },
  { weight: 3, arbitrary: fc.record({ kind: kind("approve"), pick: fc.nat(), crash }) },
  { weight: 5, arbitrary: fc.record({ kind: kind("rollback"), crash }) },
  { weight: 1, arbitrary: fc.record({ kind: kind("set"), by: fc.option(fc.integer({ min: -2, max: 3 })) }) },
);
type Of<Arbitrary> = Arbitrary extends fc.Arbitrary<infer Value> ? Value : never;

const FIRST_LOAD: Of<typeof load> = {
  kind: "load",
  ahead: 1,
  rows: [0, 1, 2, 3, 4, 5].map((id) => ({ id, day: id % 4, value: 0 })),
  isBad: false,
  isFresh: false,
  writerDies: false,
  submits: 10,
  decision: "approve",
  crash: null,
};

async function startRun(mode: Mode) {
  const { api } = tidegate;
  const model = new LoadModel(mode);
  const table = {
    name: "orders",
    load: mode,
    key: mode === "append" ? undefined : ["id"],
    partitionBy: mode === "partition" ? ["day"] : undefined,
    checks: [{ type: "range", column: "value", min: 0 } as const],
  };
  const pipeline = await testPipeline(api, warehouse, {
    watermarks: { last: "number" },
    retention: { versions: 10_000 },
    tables: [table],
  });
  const path = `/pipelines/${pipeline.name}`;
  const waiting = new Map<number, Batch & PublishView>();

  const open = (key: number, fresh: boolean) =>
    api.call<PublishView>("POST", `${path}/publishes`, {
      key: String(key),
      fresh,
      backfill: model.isByBatch,
    });
  const write = (publish: PublishView, written: Row[]) =>
    pipeline.write(
      publish,
      `CREATE TABLE orders AS
       SELECT * FROM json_to_recordset('${JSON.stringify(written)}') AS t (id int, day int, value int)`,
    );

  async function decide(publish, action: string, crashing: Of<typeof crash>): Promise<string> {
    const lost = crashing && wire.lose(crashing.lose, COMMIT);
    const body = { evidence: publish.evidence, reason: "test" };
    await api.post(`/publishes/${publish.id}/${action}`, body);
    await lost;
    if (crashing?.kill) await tidegate.restart();
    else if (crashing) wire.cut();
    await pipeline.settled(publish);
    // The caller never heard the answer, and asks again.
    return (await pipeline.act(publish, action, body)).state;
  }

  async function approve(batch, crashing: Of<typeof crash>) {
    const ask = () => api.call("POST", `/publishes/${batch.id}/approve`, { evidence: batch.evidence });
    if (model.isStale(batch)) {
      await ask();
      await expect.poll(async () => (await pipeline.settled(batch)).state).toBe("stale");
      waiting.delete(batch.key);
    } else if (model.isOutOfTurn(batch)) {
      expect((await ask()).body.error?.code).toBe("out_of_turn");
    } else {
      expect(await decide(batch, "approve", crashing)).toBe("published");
      model.publish(batch);
      waiting.delete(batch.key);
    }
  }

  async function loadKey({
    ahead,
    rows,
    isBad,
    isFresh,
    writerDies,
    submits,
    decision,
    crash,
  }: Of<typeof load>) {
    const key = Math.max((model.watermark ?? 0) + ahead, 1);
    const earlier = waiting.get(key);
    if (model.isLive(key) || (earlier && !model.isStale(earlier))) {
      expect((await open(key, false)).status).toBe(200);
      if (!isFresh) return;
      if (mode === "append" && model.isLive(key)) return expect((await open(key, true)).status).toBe(409);
    }
    waiting.delete(key);
    if (writerDies) await write((await open(key, true)).body, [{ id: 99, day: 9, value: 9 }]);
    const publish = (await open(key, true)).body;
    expect(publish.watermarks).toEqual({ last: model.watermark });
    await write(publish, isBad ? [...rows, { id: 98, day: 0, value: -1 }] : rows);
    const submit = () => api.post(`/publishes/${publish.id}/submit`, { watermarks: { last: key } });
    await Promise.all(Array.from({ length: submits }, submit));
    model.submittedKeys.add(key);

    const audited = await pipeline.settled(publish);
    expect(audited.state, audited.verdict).toBe(isBad ? "blocked" : "pending");
    const batch = { ...audited, key, rows, base: model.changes.length };
    if (decision === "reject") await pipeline.act(audited, "reject", { reason: "test" });
    else if (!isBad) waiting.set(key, batch);
    if (decision === "approve" && !isBad) await approve(batch, crash);
  }

  async function rollBack(crashing: Of<typeof crash>) {
    const [newest, older] = model.live.toReversed();
    if (older) await expect(pipeline.rollBack(older)).rejects.toThrow("cannot_roll_back");
    if (newest) expect(await decide(newest, "rollback", crashing)).toBe("rolled_back");
    model.rollBack();
  }

  async function take(next: Of<typeof step>) {
    if (next.kind === "load") return loadKey(next);
    if (next.kind === "rollback") return rollBack(next.crash);
    if (next.kind === "approve") {
      const batch = [...waiting.values()][next.pick % waiting.size];
      return batch && approve(batch, next.crash);
    }
    model.watermark = next.by === null ? null : Math.max((model.watermark ?? 0) + next.by, 1);
    await api.call("PATCH", `${path}/watermarks`, { values: { last: model.watermark }, reason: "test" });
  }

  const sorted = (found: object[]) => found.map(({ id, day, value }) => `${id},${day},${value}`).sort();
  async function compare(where: string) {
    const [{ exists }] = await warehouse.admin.sql(
      `SELECT to_regclass('${pipeline.target}.orders') AS exists`,
    );
    const found = exists ? await warehouse.admin.sql(`TABLE ${pipeline.target}.orders`) : [];
    const { values } = await api.get(`${path}/watermarks`);
    expect([sorted(found), values.last], where).toEqual([sorted(model.rows), model.watermark]);
  }
  return { model, take, compare };
}

test.each(MODES)(
  "under load: %s, the table and its watermark match a model through retries, blocks, crashes and rollbacks",
  { timeout: 60_000 + STEPS * 10_000 },
  async (mode) => {
    const { model, take, compare } = await startRun(mode);
    const steps = fc.sample(step, { numRuns: STEPS, seed: SEED * 100 + MODES.indexOf(mode), unbiased: true });
    for (const [at, next] of [FIRST_LOAD, ...steps].entries()) {
      await take(next);
      await compare(`seed ${SEED}, step ${at}: ${JSON.stringify(next)}`);
    }
    // Each image that a rollback needs is put to use.
    while (model.live.length > 0) {
      await take({ kind: "rollback", crash: null });
      await compare(`seed ${SEED}, rolling back to ${model.live.length} publishes`);
    }
  },
);
