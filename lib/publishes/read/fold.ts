import type { PublishSummary } from "@/lib/model/publishes/publish";
import type { PublishQuery } from "@/lib/model/publishes/requests";
import { db } from "@/lib/platform/db/client";
import { cursorOf, listing } from "./listing";

const SHORTEST_RUN = 5;
/** An hourly or daily pipeline's publishes each stay on a line of their own. */
const LONGEST_PAUSE = "20 minutes";
/** One page stands for no more publishes than this, so it costs the same however long a stream has run. */
const MOST_READ = 1000;

/** `follows` is the `seq` of the pipeline's publish before it in the list, if the two belong in one run. */
type Row = { id: string; pipeline: string; seq: bigint; stateAt: Date; follows: bigint | null };
type Folded = { lines: Map<string, PublishSummary["folded"]>; next: string | null };

/** A routine publish went live by policy, with no warning and no failed check afterwards. */
async function readRows(query: PublishQuery, take: number): Promise<Row[]> {
  const listed = await db().publish.findMany({ ...listing(query), select: { id: true }, take });
  const { state = null } = query;
  return db().$queryRaw`
    WITH marked AS (
      SELECT id, place, seq, pipeline, state_at,
        state = 'published' AND origin = 'pipeline'
        AND (SELECT true FROM approvals WHERE publish_id = p.id LIMIT 1) IS NULL
        AND (SELECT true FROM audits WHERE publish_id = p.id AND (
          SELECT true FROM results WHERE audit_id = audits.id AND status IN ('warn', 'fail', 'error') LIMIT 1)
          LIMIT 1) IS NULL AS is_routine
      FROM unnest(${listed.map(({ id }) => id)}::text[]) WITH ORDINALITY listed (id, place) JOIN publishes p USING (id)
    ), paired AS (
      SELECT *, lag(seq) OVER own AS before, is_routine AND lag(is_routine) OVER own
        AND state_at - lag(state_at) OVER own < ${LONGEST_PAUSE}::interval AS is_alike
      FROM marked WINDOW own AS (PARTITION BY pipeline ORDER BY seq))
    SELECT id, pipeline, seq, state_at AS "stateAt", CASE WHEN is_alike AND (
      -- In the order of decisions, one that was opened between the two may lie on another page.
      SELECT true FROM publishes WHERE pipeline = paired.pipeline AND seq > before AND seq < paired.seq AND NOT dry_run
        AND coalesce(state::text = ANY(${state}::text[]), true) LIMIT 1) IS NULL THEN before END AS follows
    FROM paired ORDER BY place`;
}

const linesOf = (size: number): number => (size < SHORTEST_RUN ? size : 1);

/** The runs of as many leading rows as fit on `limit` lines. The next page begins after them, so none is on two. */
function fitRuns(rows: Row[], limit: number): { runs: Row[][]; taken: number; isFull: boolean } {
  const runs: Row[][] = [];
  const latest = new Map<string, Row[]>();
  let [lines, taken] = [0, 0];
  for (const [index, row] of rows.entries()) {
    let run = latest.get(row.pipeline) ?? [];
    const last = run.at(-1);
    if (last?.follows !== row.seq && last?.seq !== row.follows) {
      run = [];
      if (runs.push(run) > limit) break;
      latest.set(row.pipeline, run);
    }
    lines += linesOf(run.length + 1) - linesOf(run.length);
    run.push(row);
    if (lines <= limit) taken = index + 1;
  }
  const onPage = new Set(rows.slice(0, taken));
  return {
    runs: runs.map((run) => run.filter((row) => onPage.has(row))),
    taken,
    isFull: runs.length > limit,
  };
}

function* toLines(run: Row[]): Generator<[string, PublishSummary["folded"]]> {
  const [newest, ...rest] = run.toSorted((a, b) => Number(b.seq - a.seq));
  const first = rest.at(-1);
  if (newest && first && run.length >= SHORTEST_RUN) {
    const within = `${first.seq}-${newest.seq - 1n}`;
    yield [newest.id, { count: rest.length, since: first.stateAt.toISOString(), within }];
  } else for (const { id } of run) yield [id, undefined];
}

/** The ids on one page of a list, in which the newest of a pipeline's run of routine publishes stands for the rest. */
export async function foldRoutine(query: PublishQuery): Promise<Folded> {
  // Most lists have nothing to fold, so the first read is of one page.
  for (let size = query.limit + 1; ; size = Math.min(size * 10, MOST_READ)) {
    const rows = await readRows(query, size + 1);
    const { runs, taken, isFull } = fitRuns(rows.slice(0, size), query.limit);
    if (!isFull && rows.length > size && size < MOST_READ) continue;
    const last = rows[taken - 1];
    return {
      lines: new Map(runs.flatMap((run) => [...toLines(run)])),
      next: last && taken < rows.length ? cursorOf(query, last) : null,
    };
  }
}
