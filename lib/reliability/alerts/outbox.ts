import { db } from "@/lib/platform/db/client";
import { type Running, repeat } from "@/lib/platform/jobs/worker";
import { log } from "@/lib/platform/log";
import { SEND_TIMEOUT_MS } from "./channels/channel";
import { deliverNext } from "./deliver";

const POLL_MS = 1000;
const LEASE_MS = 2 * SEND_TIMEOUT_MS;

/** The lease lets one process at a time send to a destination, with no connection held while it waits. */
async function leaseDue() {
  const leased = await db().$queryRaw<{ name: string }[]>`
    UPDATE alert_destinations SET leased_until = now() + ${LEASE_MS}::float8 * interval '1 millisecond'
    WHERE name IN (
      SELECT name FROM alert_destinations
      WHERE next_send_at <= now() AND (leased_until IS NULL OR leased_until < now())
        AND EXISTS (SELECT FROM alerts WHERE destination = name AND state = 'queued')
      FOR NO KEY UPDATE SKIP LOCKED)
    RETURNING name`;
  if (leased.length === 0) return [];
  return db().alertDestination.findMany({ where: { name: { in: leased.map(({ name }) => name) } } });
}

/** Empties the outbox. Each destination is served on its own, and outside the job queue: a dead one delays nothing. */
export function startOutbox(): Running {
  const stopping = new AbortController();
  const sending = new Set<Promise<unknown>>();
  const report = (err: unknown): void => log.error({ err }, "sending alerts failed");

  async function sendDue(): Promise<void> {
    for (const destination of await leaseDue()) {
      const delivery: Promise<unknown> = deliverNext(destination)
        .catch(report)
        .finally(() => sending.delete(delivery));
      sending.add(delivery);
    }
  }

  const polling = repeat({ name: "sending alerts", everyMs: POLL_MS, run: sendDue }, stopping.signal);
  return {
    async stop() {
      stopping.abort();
      await polling;
      await Promise.all(sending);
    },
  };
}
