import type { Registry } from "prom-client";
import { db } from "@/lib/platform/db/client";
import { addGauge, type Sample } from "./gauges";
import { readQueue } from "./status";

async function addQueue(registry: Registry): Promise<void> {
  const { oldestReadySeconds: oldest, ...states } = await readQueue();
  const depth = Object.entries(states).map(([state, jobs]): Sample => [{ state }, jobs]);
  addGauge(registry, "queue_jobs", "Background jobs, such as audits and operations.", depth);
  addGauge(registry, "queue_oldest_ready_seconds", "How long the oldest ready job has waited.", [
    [{}, oldest],
  ]);
}

async function addIngest(registry: Registry): Promise<void> {
  const [{ events, bytes }] = await db().$queryRaw<[{ events: number; bytes: number }]>`
    SELECT coalesce(sum(events), 0)::float8 AS events, coalesce(sum(bytes), 0)::float8 AS bytes FROM lineage_pending`;
  addGauge(registry, "ingest_backlog_events", "Lineage events stored but not yet projected.", [[{}, events]]);
  addGauge(registry, "ingest_backlog_bytes", "The size of the events not yet projected.", [[{}, bytes]]);
}

async function addOutbox(registry: Registry): Promise<void> {
  const rows = await db().$queryRaw<
    { destination: string; queued: number; failed: number; oldest: number }[]
  >`
    SELECT name AS destination, count(*) FILTER (WHERE state = 'queued')::int AS queued,
           count(*) FILTER (WHERE state = 'failed' AND content->>'kind' <> 'test')::int AS failed,
           coalesce(extract(epoch FROM now() - min(queued_at) FILTER (WHERE state = 'queued')), 0)::float8 AS oldest
    FROM alert_destinations LEFT JOIN alerts ON destination = name AND state IN ('queued', 'failed')
    GROUP BY name`;
  const column = (field: "queued" | "failed" | "oldest") =>
    rows.map((row): Sample => [{ destination: row.destination }, row[field]]);
  addGauge(registry, "outbox_queued_alerts", "Alerts that wait to be sent.", column("queued"));
  addGauge(
    registry,
    "outbox_failed_alerts",
    "Alerts in the log that were refused or given up.",
    column("failed"),
  );
  addGauge(
    registry,
    "outbox_oldest_queued_seconds",
    "How long the oldest queued alert has waited.",
    column("oldest"),
  );
}

/** The work that is waiting. It is read from the database, so every replica gives the same. */
export async function addHealth(registry: Registry): Promise<void> {
  for (const add of [addQueue, addIngest, addOutbox]) await add(registry);
}
