import { Prisma } from "@/lib/generated/prisma/client";
import { withProjectionLock } from "@/lib/lineage/projection/project";
import { db, snapshot, type Tx } from "@/lib/platform/db/client";
import { LOOK_BACK_MS } from "@/lib/reliability/incidents/upstream";
import { type Holds, readHolds } from "./holds";

const BATCH = 500;

const LATER_RUNS = Prisma.sql`SELECT true FROM lineage_runs later
  WHERE later.job_id = run.job_id AND later.reported
    AND later.first_seen >= run.first_seen AND (later.first_seen, later.id) > (run.first_seen, run.id)`;

/** What needs a `run`, apart from rollbacks. Each is a subquery with a LIMIT, which stays a look-up by key. */
const NEEDS = {
  hasEvents: Prisma.sql`(SELECT true FROM lineage_events WHERE run_id = run.id LIMIT 1)`,
  hasChildren: Prisma.sql`(SELECT true FROM lineage_runs WHERE parent_id = run.id AND id <> run.id LIMIT 1)`,
  isLatestOfJob: Prisma.sql`run.reported AND (${LATER_RUNS} LIMIT 1) IS NULL`,
  isLastWrite: Prisma.sql`(
    SELECT true FROM lineage_run_datasets wrote WHERE run_id = run.id AND role = 'output' AND (
      ${LATER_RUNS} AND (SELECT true FROM lineage_run_datasets
                         WHERE (run_id, role, dataset_id) = (later.id, wrote.role, wrote.dataset_id))
      LIMIT 1) IS NULL LIMIT 1)`,
  wroteKeptVersion: Prisma.sql`(
    SELECT true FROM lineage_run_publishes JOIN publishes ON id = publish_id
    WHERE run_id = run.id AND released_at IS NULL LIMIT 1)`,
  mayExplainIncident: Prisma.sql`run.state IN ('failed', 'aborted') AND (
    SELECT true FROM incidents
    WHERE opened_at BETWEEN run.first_seen AND run.last_seen + ${LOOK_BACK_MS}::int * interval '1 millisecond' LIMIT 1)`,
};

type Due = { id: string; job: string | null; from: Date; until: Date; needed: boolean | null };
type Written = { run: string; pipeline: string; from: Date; until: Date | null };

/** The graph is incomplete during a rebuild, and so is what it says of the runs that are needed. */
async function isProjectionBehind(tx: Tx): Promise<boolean> {
  const late = await tx.$queryRaw<unknown[]>`
    SELECT id FROM lineage_chunks
    WHERE id = (SELECT min(chunk_id) FROM lineage_pending) AND received_at < now() - interval '1 minute'`;
  return late.length > 0;
}

async function neededAmong(tx: Tx, due: Due[], holds: Holds): Promise<Set<string>> {
  const written = await tx.$queryRaw<Written[]>`
    SELECT run_id AS run, pipeline, created_at AS "from", coalesce(submitted_at, state_at) AS until
    FROM lineage_run_publishes JOIN publishes ON id = publish_id WHERE run_id = ANY(${due.map(({ id }) => id)}::uuid[])`;
  return new Set([
    ...due.filter((run) => run.job && (run.needed || holds("job", run.job, run))).map(({ id }) => id),
    ...written.filter((publish) => holds("pipeline", publish.pipeline, publish)).map(({ run }) => run),
  ]);
}

/** A parent that only its children named has no event, so it starts to age when one of them goes. */
function remove(tx: Tx, ids: string[]): Promise<number> {
  return tx.$executeRaw`
    WITH gone AS (DELETE FROM lineage_runs WHERE id = ANY(${ids}::uuid[]) RETURNING *),
    links AS (DELETE FROM lineage_run_publishes WHERE run_id = ANY(${ids}::uuid[])),
    uses AS (DELETE FROM lineage_run_datasets WHERE run_id = ANY(${ids}::uuid[])),
    aged AS (DELETE FROM lineage_aging_runs WHERE run_id = ANY(${ids}::uuid[]) RETURNING *),
    parents AS (
      INSERT INTO lineage_aging_runs
      SELECT parent, max(counted_from) FROM gone JOIN aged ON aged.run_id = gone.id, unnest(ARRAY[parent_id, root_id]) parent
      WHERE parent <> ALL(${ids}::uuid[]) AND (SELECT NOT reported FROM lineage_runs WHERE id = parent) GROUP BY 1
      ON CONFLICT DO NOTHING)
    INSERT INTO lineage_expired_runs AS old
    SELECT job_id, count(*), min(first_seen), max(last_seen) FROM gone WHERE reported GROUP BY 1
    ON CONFLICT (job_id) DO UPDATE SET runs = old.runs + excluded.runs,
      first_seen = least(old.first_seen, excluded.first_seen), last_seen = greatest(old.last_seen, excluded.last_seen)`;
}

/** Says whether it found any. */
async function expireBatch(tx: Tx, before: Date, holds: Holds): Promise<boolean> {
  if (await isProjectionBehind(tx)) return false;
  const due = await tx.$queryRaw<Due[]>`
    SELECT aging.run_id AS id, run.job_id AS job, run.first_seen AS "from", run.last_seen AS until,
      run.id IS NOT NULL AND (${Prisma.join(Object.values(NEEDS), " OR ")}) AS needed
    FROM (SELECT run_id FROM lineage_aging_runs WHERE counted_from < ${before} ORDER BY counted_from LIMIT ${BATCH}::int) aging
    LEFT JOIN lineage_runs run ON run.id = aging.run_id`;
  const needed = await neededAmong(tx, due, holds);
  await remove(
    tx,
    due.map(({ id }) => id).filter((id) => !needed.has(id)),
  );
  // These are due again after a tenth of their retention, so that no pass has to wade through them all.
  await tx.$executeRaw`
    UPDATE lineage_aging_runs SET counted_from = ${before}::timestamptz + (now() - ${before}::timestamptz) / 10
    WHERE run_id = ANY(${[...needed]}::uuid[])`;
  return due.length > 0;
}

/** Removes the runs whose last event arrived before a time, and that nothing needs. It pauses after each batch. */
export async function* expireRuns(before: Date): AsyncGenerator<void> {
  if (!(await db().lineageAgingRun.findFirst({ where: { countedFrom: { lt: before } } }))) return;
  // Read once: a hold that begins from now on is of runs that are yet to arrive.
  const holds = await snapshot(async (tx) => ((await isProjectionBehind(tx)) ? undefined : readHolds(tx)));
  while (holds && (await withProjectionLock((tx) => expireBatch(tx, before, holds)))) yield;
}
