import { setTimeout as sleep } from "node:timers/promises";
import { groupBy } from "@/lib/model/common/group-by";
import type { Stats } from "@/lib/model/lineage/nodes";
import type { TestApi } from "../api";
import { sql } from "../postgres";
import type { PatientApi } from "./patient-api";
import type { StampedPipeline } from "./stamped-pipeline";
import { EVENT_JOB } from "./traffic";

const MOST_SETTLING_MS = 90_000;

/** A promise that was broken, and a sentence that says how. */
export type Broken = [
  promise: "ungated" | "mixed" | "overwritten" | "doubled" | "misreported" | "lost" | "stuck",
  how: string,
];

/** Each broken promise, as sentences. It is empty when Tidegate has kept them all. */
export type Verdict = Partial<Record<Broken[0], string[]>>;

export const KEPT: Verdict = {};

export type Evidence = {
  api: PatientApi;
  databaseUrl: string;
  pipelines: readonly StampedPipeline[];
  /** The run ids of the events that were acknowledged. */
  acknowledged: readonly string[];
};

const UNFINISHED = `
  SELECT format('publish %s is %s: %s', id, state, progress) AS what FROM publishes
  WHERE state::text IN ('auditing', 'publishing', 'rolling_back', 'unknown')
  UNION ALL SELECT format('operation %s is unsettled', id) FROM operations WHERE settled_at IS NULL
  UNION ALL SELECT format('job %s is left after %s tries, taken %s ago: %s', task_identifier, attempts, now() - locked_at, last_error)
  FROM graphile_worker.jobs
  -- These come round again and again, so only those that were there at the start must end.
  WHERE task_identifier NOT IN ('survey', 'sweep') OR created_at < $1`;

/** Waits for Tidegate to finish what it began, for as long as its backlog shrinks, and gives what it never did. */
async function unfinished({ databaseUrl, api }: Evidence): Promise<string[]> {
  const began = new Date();
  for (let fewest = Infinity, shrankAt = +began; ; await sleep(250)) {
    const left = (await sql<{ what: string }>(databaseUrl, UNFINISHED, [began])).map(({ what }) => what);
    const { pendingEvents } = await api.get<Stats>("/stats");
    if (pendingEvents > 0) left.push(`${pendingEvents} events are not projected`);
    if (left.length < fewest) [fewest, shrankAt] = [left.length, Date.now()];
    if (left.length === 0 || Date.now() > shrankAt + MOST_SETTLING_MS) return left;
  }
}

async function projectedRuns(api: TestApi): Promise<string[]> {
  const runIds: string[] = [];
  for (let cursor: string | null = ""; cursor !== null; ) {
    const query = new URLSearchParams({ ...EVENT_JOB, limit: "200", ...(cursor ? { cursor } : {}) });
    const page: { items: { runId: string }[]; next: string | null } = await api.get(`/runs?${query}`);
    runIds.push(...page.items.map(({ runId }) => runId));
    cursor = page.next;
  }
  return runIds;
}

async function lostEvents({ api, acknowledged }: Evidence): Promise<string[]> {
  if (acknowledged.length === 0) return [];
  const log = await api.get<string>("/lineage/export");
  const logged = log.split("\n").flatMap((line): string[] => (line ? [JSON.parse(line).run?.runId] : []));
  return Object.entries({ log: logged, graph: await projectedRuns(api) }).flatMap(([place, runIds]) => {
    const found = groupBy(runIds, (runId) => runId);
    return acknowledged
      .filter((runId) => found.get(runId)?.length !== 1)
      .map((runId) => `run ${runId} is in the ${place} ${found.get(runId)?.length ?? 0} times`);
  });
}

/** Rows may be live only once an audit has passed them. */
async function seenTooSoon({ databaseUrl, pipelines }: Evidence): Promise<string[]> {
  const audits = await sql<{ id: string; at: Date }>(
    databaseUrl,
    "SELECT publish_id AS id, min(finished_at) - interval '1 ms' AS at FROM audits WHERE passed GROUP BY 1",
  );
  const passedAt = new Map(audits.map(({ id, at }) => [id, at.getTime()]));
  return pipelines
    .flatMap(({ timeline }) => [...timeline.cleared.values()])
    .filter(({ id, seenAt }) => seenAt !== undefined && seenAt < (passedAt.get(id) ?? Infinity))
    .map(({ id }) => `${id} was live before an audit had passed it`);
}

/** Nothing but Tidegate changes a target, so it must never take its own work for another's. */
async function falseAlarms({ databaseUrl }: Evidence): Promise<string[]> {
  const incidents = await sql(databaseUrl, "SELECT subject FROM incidents WHERE kind = 'bypass'");
  return incidents.map(({ subject }) => `a bypass was reported for ${subject}`);
}

const all = (promise: Broken[0], sentences: string[]): Broken[] => sentences.map((how) => [promise, how]);

/** What the clients and readers have found up to now, and `more`. */
export function verdictSoFar(
  { api, pipelines }: Pick<Evidence, "api" | "pipelines">,
  more: Broken[] = [],
): Verdict {
  const seen = pipelines.flatMap(({ place, broken }) =>
    broken.map(([promise, how]): Broken => [promise, `${place.target}: ${how}`]),
  );
  const byPromise = groupBy(
    [...seen, ...all("misreported", api.wrongReplies), ...more],
    ([promise]) => promise,
  );
  return Object.fromEntries(
    [...byPromise].map(([promise, own]) => [promise, [...new Set(own.map(([, how]) => how))]]),
  );
}

/** Judges a run, once Tidegate has come to rest. */
export async function judge(evidence: Evidence): Promise<Verdict> {
  const stuck = await unfinished(evidence);
  for (const pipeline of evidence.pipelines) await pipeline.review();
  return verdictSoFar(evidence, [
    ...all("stuck", stuck),
    ...all("lost", await lostEvents(evidence)),
    ...all("ungated", await seenTooSoon(evidence)),
    ...all("misreported", await falseAlarms(evidence)),
  ]);
}
