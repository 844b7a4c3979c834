import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import type { PublishView } from "@/lib/model/publishes/publish";
import { connect } from "@/lib/testing/postgres";
import { eventSeries } from "./support/events";
import { type Benchmark, type Figure, inTurns, median, ms, timed } from "./support/figures";
import { Gate } from "./support/gate";
import { Sender } from "./support/load";
import { count, scaled } from "./support/scale";
import { derived, projected } from "./support/servers";

const TABLES = ["a", "b", "c", "d", "e", "f"];
const SMALL = 3000;
const ROUNDS = 15;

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
      return sending.then(() => projected(tidegate)).then(() => derived(tidegate));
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

const WORK = "approve until a reader sees six tables";

/** Approvals of a small publish on an idle server, in turn with those of some other `sides`. */
const compared =
  (sides: (gate: Gate) => Promise<{ label: string; most: number; time(): Promise<number> }[]>): Benchmark =>
  () =>
    Gate.with(async (gate) => {
      const tables = TABLES.map((name) => ({ name, checks: [{ type: "not_null" as const, column: "id" }] }));
      for (const name of ["small", "large"]) await gate.define({ name, tables });
      const others = await sides(gate);
      const { idle = [], ...times } = await inTurns<string>(ROUNDS, {
        idle: () => approval(gate, "small", SMALL),
        ...Object.fromEntries(others.map(({ label, time }) => [label, time])),
      });
      return others.map(
        ({ label, most }): Figure => ({
          work: `${WORK}: ${label}`,
          measured: `${ms(median(times[label] ?? []))}, ${ms(median(idle))}`,
          value: median(times[label] ?? []) / median(idle),
          target: { most },
        }),
      );
    });

export const approve = compared(async (gate) => {
  const ingesting = fullIngest(gate);
  return [
    {
      label: "in full ingest against idle",
      most: 1.3,
      time: () => approval(gate, "small", SMALL, ingesting),
    },
  ];
});

export const approveLarge = compared(async (gate) => {
  const [rows, auditing] = [scaled(3_000_000), await longAudit(gate)];
  return [
    {
      label: `${count(rows)} rows against ${count(SMALL)}`,
      most: 1.2,
      time: () => approval(gate, "large", rows),
    },
    { label: "in a long audit against idle", most: 3, time: () => approval(gate, "small", SMALL, auditing) },
  ];
});
