import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import type { PublishView } from "@/lib/model/publishes/publish";
import { connect } from "@/lib/testing/postgres";
import { eventSeries } from "./support/events";
import { type Benchmark, type Figure, mapFewAtOnce, median, ms, percentile, timed } from "./support/figures";
import { Gate } from "./support/gate";
import { Sender } from "./support/load";
import { count, scaled } from "./support/scale";
import { projected } from "./support/servers";

const TABLES = ["a", "b", "c", "d", "e", "f"];
const SMALL = 3000;
const ROUNDS = { idle: 40, compared: 15 };

/** Starts some other work, and gives a way to end it. */
type Disturbance = () => Promise<() => Promise<unknown>>;

let version = 0;

/** From the call to approve, until a reader that asks again and again gets the new rows of all six tables. */
async function approval(gate: Gate, pipeline: string, rows: number, disturb?: Disturbance): Promise<number> {
  version++;
  const creates = TABLES.map(
    (name) =>
      `CREATE TABLE ${name} AS SELECT generate_series(1, ${Math.ceil(rows / TABLES.length)}) AS id, ${version} AS version`,
  );
  const publish = await gate.act(await gate.write(pipeline, creates.join(";")), "submit", "pending");
  await gate.settle(publish);
  // A person approves long after the load, so the disk has caught up with it by then.
  await gate.warehouse.admin.sql("CHECKPOINT");

  const reader = await connect(gate.warehouse.writer.url);
  const query = TABLES.map((name) => `(SELECT version FROM ${pipeline}.${name} LIMIT 1)`).join(" UNION ");
  const seen = async (): Promise<void> => {
    for (;;) {
      // Before the first publish there is nothing to read.
      const { rows: found = [] } = await reader.query<{ version: number }>(query).catch(() => ({ rows: [] }));
      assert.ok(found.length <= 1, "A reader saw two versions at once.");
      if (found[0]?.version === version) return;
      await sleep(4);
    }
  };
  const calm = await disturb?.();
  const approving = gate.tidegate.api.post(`/publishes/${publish.id}/approve`, {
    evidence: publish.evidence,
  });
  const time = await timed(seen);
  await Promise.all([approving, calm?.(), reader.end()]);
  return time;
}

function fullIngest({ tidegate }: Gate): Disturbance {
  const sender = new Sender(tidegate.url, eventSeries());
  return async () => {
    const enough = new AbortController();
    const sending = sender.send(50_000, 64, enough.signal);
    await sleep(1000 + Math.random() * 1000);
    return () => {
      enough.abort();
      return sending.then(() => projected(tidegate));
    };
  };
}

/** Two checks that each keep a core busy, until they are cancelled. */
async function longAudit(gate: Gate): Promise<Disturbance> {
  const query = "SELECT FROM big one, big other WHERE one.id + other.id < 0";
  const checks = ["one", "other"].map((name) => ({ type: "sql" as const, name, query }));
  await gate.define({ name: "slow", tables: [{ name: "big", checks }] });
  return async () => {
    const { id } = await gate.write("slow", "CREATE TABLE big AS SELECT generate_series(1, 100000) AS id");
    const publish = await gate.tidegate.api.post<PublishView>(`/publishes/${id}/submit`);
    await sleep(1000);
    return () => gate.act(publish, "cancel-audit", "blocked").then(() => sleep(1000));
  };
}

export const approve: Benchmark = () =>
  Gate.with(async (gate) => {
    const large = scaled(3_000_000);
    const tables = TABLES.map((name) => ({ name, checks: [{ type: "not_null" as const, column: "id" }] }));
    for (const name of ["small", "large"]) await gate.define({ name, tables });
    const [ingesting, auditing] = [fullIngest(gate), await longAudit(gate)];

    const { idle } = await mapFewAtOnce(ROUNDS.idle, { idle: () => approval(gate, "small", SMALL) });
    const times = await mapFewAtOnce(ROUNDS.compared, {
      idle: () => approval(gate, "small", SMALL),
      large: () => approval(gate, "large", large),
      ingesting: () => approval(gate, "small", SMALL, ingesting),
      auditing: () => approval(gate, "small", SMALL, auditing),
    });

    const work = "approve until a reader sees six tables";
    const against = (label: string, others: number[], most: number): Figure => ({
      work: `${work}: ${label}`,
      measured: `${ms(median(others))}, ${ms(median(times.idle))}`,
      value: median(others) / median(times.idle),
      target: { most },
    });
    return [
      {
        work: `${work}: p95, idle`,
        measured: `median ${ms(median(idle))}`,
        value: percentile(idle, 0.95),
        unit: " ms",
        target: { most: 500 },
      },
      against(`${count(large)} rows against ${count(SMALL)}`, times.large, 1.2),
      against("in full ingest against idle", times.ingesting, 3),
      against("in a long audit against idle", times.auditing, 3),
    ];
  });
