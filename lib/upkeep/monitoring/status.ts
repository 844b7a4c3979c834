import type { QueueView, StatusView } from "@/lib/model/upkeep/status";
import { db } from "@/lib/platform/db/client";
import { version } from "@/package.json";
import { retentionSettings } from "../retention/settings";

export async function readQueue(): Promise<QueueView> {
  const [queue] = await db().$queryRaw<[QueueView]>`
    SELECT count(*) FILTER (WHERE state = 'ready')::int AS ready, count(*) FILTER (WHERE state = 'running')::int AS running,
           count(*) FILTER (WHERE state = 'delayed')::int AS delayed, count(*) FILTER (WHERE state = 'failed')::int AS failed,
           coalesce(extract(epoch FROM now() - min(run_at) FILTER (WHERE state = 'ready')), 0)::float8 AS "oldestReadySeconds"
    FROM (SELECT run_at, CASE WHEN locked_at IS NOT NULL THEN 'running' WHEN attempts >= max_attempts THEN 'failed'
                              WHEN run_at > now() THEN 'delayed' ELSE 'ready' END AS state
          FROM graphile_worker.jobs) jobs`;
  return queue;
}

export async function readStatus(): Promise<StatusView> {
  const queue = await readQueue();
  const [database] = await db().$queryRaw<[{ version: string; epoch: number; silent: number | null }]>`
    SELECT split_part(current_setting('server_version'), ' ', 1) AS version,
           extract(epoch FROM clock_timestamp())::float8 AS epoch,
           (SELECT extract(epoch FROM now() - max(seen_at))::float8 FROM workers) AS silent`;
  const time = new Date();
  return {
    version,
    time: time.toISOString(),
    database: { version: database.version, aheadSeconds: Math.round(database.epoch - time.getTime() / 1000) },
    queue,
    workerSilentSeconds: database.silent,
    retention: retentionSettings(),
  };
}
