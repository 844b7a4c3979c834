import type { Socket } from "node:net";
import pg from "pg";
import { describeDuration } from "@/lib/model/common/duration";
import { connect, patienceOf } from "./connect";

// A statement may rightly run for hours, so no time limit can tell it from a server that hangs or an
// answer that was lost. Only the server can, when asked on another connection.

const LOOKS_PER_PATIENCE = 4;

/** What pg keeps on a client and leaves out of its types. It has no public way to tell either, so a test pins them. */
type Wired = pg.Client & { processID: number; readyForQuery: boolean };

const wired = (client: pg.PoolClient): Wired => client as unknown as Wired;

export const noAnswer = (ms: number): Error =>
  Object.assign(new Error(`no answer in ${describeDuration(ms)}`), { code: "ETIMEDOUT" });

/**
 * Which of these backends owe us no answer, or null if the server itself gives none. It connects
 * apart from the pool, which may be full of the very connections that are in doubt.
 */
export async function idleBackends(url: string, pids: number[]): Promise<number[] | null> {
  const patience = patienceOf(url);
  let client: Wired | undefined;
  try {
    client = (await connect(url, { query_timeout: patience })) as Wired;
    // Behind a pooler, the id that a client is given is no backend's, and tells nothing.
    const { rows } = await client.query<{ pid: number }>(
      `SELECT asked AS pid FROM unnest($1::int[]) asked LEFT JOIN pg_catalog.pg_stat_activity ON pid = asked
       WHERE pg_catalog.pg_backend_pid() = $2
         AND (pid IS NULL OR state LIKE 'idle%' AND state_change < now() - $3 * interval '0.5 milliseconds')`,
      [pids, client.processID, patience],
    );
    return rows.map(({ pid }) => pid);
  } catch (error) {
    return error instanceof pg.DatabaseError ? [] : null;
  } finally {
    client?.end().catch(() => undefined);
  }
}

/** Fails the queries of `pool` whose answer will never come. `onHang` hears of a server that answers no one. */
export function watchForLostAnswers(pool: pg.Pool, url: string, onHang?: () => void): void {
  const patience = patienceOf(url);
  const lent = new Map<Wired, { traffic: number; since: number }>();
  const resting = new Set<Wired>();
  const giveUp = (client: Wired): void => {
    // What cut off one, such as a failover, has likely cut off the idle ones. Each would cost a wait of its own.
    for (const { connection } of [...resting, client]) connection.stream.destroy(noAnswer(patience));
  };
  const trafficOf = ({ connection }: Wired): number => {
    const { bytesRead, bytesWritten } = connection.stream as Socket;
    return bytesRead + bytesWritten;
  };
  const hear = (client: Wired) => lent.set(client, { traffic: trafficOf(client), since: performance.now() });
  const silentOnes = (): Wired[] => {
    for (const [client, { traffic }] of lent) {
      if (client.readyForQuery || trafficOf(client) !== traffic) hear(client);
    }
    return [...lent].flatMap(([client, { since }]) => (performance.now() - since > patience ? client : []));
  };

  async function look(): Promise<void> {
    const suspects = silentOnes();
    if (suspects.length === 0) return;
    const idle = await idleBackends(
      url,
      suspects.map(({ processID }) => processID),
    );
    for (const client of silentOnes()) {
      if (idle && !suspects.includes(client)) continue;
      if (idle?.includes(client.processID) === false) hear(client);
      else giveUp(client);
    }
    if (!idle) onHang?.();
  }
  // A pool at rest keeps no timer, so one that is never used again costs nothing.
  let isLooking = false;
  const lookLater = (): void => {
    isLooking = lent.size > 0;
    if (isLooking) setTimeout(() => look().finally(lookLater), patience / LOOKS_PER_PATIENCE).unref();
  };

  pool.on("acquire", (client) => {
    resting.delete(wired(client));
    hear(wired(client));
    if (!isLooking) lookLater();
  });
  pool.on("release", (_error, client) => {
    lent.delete(wired(client));
    resting.add(wired(client));
  });
  pool.on("remove", (client) => resting.delete(wired(client)));
}
