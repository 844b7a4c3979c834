import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "@/lib/model/common/errors";
import type { TestApi } from "../api";
import { runEvent } from "../lineage-events";
import { connect } from "../postgres";
import type { Warehouse } from "../warehouse";
import { ROWS_PER_LOAD, type StampedPipeline } from "./stamped-pipeline";

export const EVENT_JOB = { namespace: "jobs", job: "traffic" };

/** Sends one lineage event, and gives its run's id once it is acknowledged. */
export async function sendEvent(api: TestApi, rest: object = {}): Promise<string> {
  const runId = randomUUID();
  await api.post("/lineage", runEvent(EVENT_JOB.job, ["in"], ["out"], { run: { runId }, ...rest }));
  return runId;
}

/** Sends events from a few clients until `signal` aborts, and gives those that were acknowledged. */
export async function sendEvents(api: TestApi, signal: AbortSignal): Promise<string[]> {
  const acknowledged: string[] = [];
  const client = async (): Promise<void> => {
    for (; !signal.aborted; await sleep(300)) acknowledged.push(await sendEvent(api));
  };
  await Promise.all(Array.from({ length: 4 }, client));
  return acknowledged;
}

/** Whether tables, each given as its rows' stamps in order, are all whole and show the same last load. */
export function isOneVersion(tables: string[][]): boolean {
  const isWhole = (stamps: string[]): boolean => stamps.length >= new Set(stamps).size * ROWS_PER_LOAD;
  return tables.every((stamps) => isWhole(stamps) && stamps.at(-1) === tables[0]?.at(-1));
}

export type Readings = { reads: number; mixed: string[] };

/** Reads each pipeline's tables as a consumer would, until `signal` aborts. */
export async function readProduction(
  warehouse: Warehouse,
  pipelines: readonly StampedPipeline[],
  signal: AbortSignal,
): Promise<Readings> {
  const readings: Readings = { reads: 0, mixed: [] };
  const read = async ({ gate, shape, history }: StampedPipeline): Promise<void> => {
    const columns = Object.keys(shape.tables).map(
      (name) => `ARRAY(SELECT stamp FROM ${gate.target}.${name} ORDER BY stamp COLLATE "C") AS ${name}`,
    );
    // Views agree for a whole transaction, and real tables for a statement.
    const text = Object.values(shape.tables).includes("append")
      ? `SELECT ${columns.join(", ")}`
      : `BEGIN; ${columns.map((column) => `SELECT ${column};`).join("")} COMMIT`;
    const client = await connect(warehouse.admin.url);
    try {
      for (; !signal.aborted; await sleep(100)) {
        if (history.length === 0) continue;
        const rows = [await client.query<Record<string, string[]>>(text)].flat().flatMap(({ rows }) => rows);
        const tables = rows.flatMap((row) => Object.values(row));
        readings.reads += 1;
        if (!isOneVersion(tables))
          readings.mixed.push(`a reader of ${gate.target} saw ${tables.map((stamps) => stamps.at(-1))}`);
      }
    } catch (error) {
      readings.mixed.push(`a reader of ${gate.target} failed: ${messageOf(error)}`);
    } finally {
      await client.end();
    }
  };
  await Promise.all(pipelines.map(read));
  return readings;
}
