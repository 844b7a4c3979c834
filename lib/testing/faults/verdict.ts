import { setTimeout as sleep } from "node:timers/promises";
import { groupBy } from "@/lib/model/common/group-by";
import type { Stats } from "@/lib/model/lineage/nodes";
import type { TestApi } from "../api";
import { sql } from "../postgres";
import type { Warehouse } from "../warehouse";
import { ROWS_PER_LOAD, type StampedPipeline } from "./stamped-pipeline";
import { EVENT_JOB, isOneVersion } from "./traffic";
import { type Change, witnessedChanges } from "./witness";

const MOST_SETTLING_MS = 45_000;

/** Each broken promise, as sentences. All are empty when Tidegate has kept them. */
export type Verdict = Record<"ungated" | "mixed" | "doubled" | "misreported" | "lost" | "stuck", string[]>;

export const KEPT: Verdict = { ungated: [], mixed: [], doubled: [], misreported: [], lost: [], stuck: [] };

export type Evidence = {
  api: TestApi;
  databaseUrl: string;
  warehouse: Warehouse;
  pipelines: readonly StampedPipeline[];
  /** The run ids of the events that were acknowledged. */
  acknowledged: readonly string[];
};

const UNFINISHED = `
  SELECT format('publish %s is %s: %s', id, state, progress) AS what FROM publishes
  WHERE state::text IN ('auditing', 'publishing', 'rolling_back', 'unknown')
  UNION ALL SELECT format('operation %s is unsettled', id) FROM operations WHERE settled_at IS NULL
  UNION ALL SELECT format('job %s is left after %s tries: %s', task_identifier, attempts, last_error)
  FROM graphile_worker.jobs`;

/** Waits for Tidegate to finish what it began, and gives what it never did. */
async function unfinished({ databaseUrl, api }: Evidence): Promise<string[]> {
  for (const deadline = Date.now() + MOST_SETTLING_MS; ; await sleep(100)) {
    const left = (await sql<{ what: string }>(databaseUrl, UNFINISHED)).map(({ what }) => what);
    const { pendingEvents } = await api.get<Stats>("/stats");
    if (pendingEvents > 0) left.push(`${pendingEvents} events are not projected`);
    if (left.length === 0 || Date.now() > deadline) return left;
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

/** Rows may be live only if they are good, their client let them through, and their audit had passed by then. */
function ungated({ cleared }: StampedPipeline, changes: Change[], passedAt: Map<string, Date>): string[] {
  const faults = changes.flatMap(({ at, tables, bad }) =>
    [...new Set(Object.values(tables).flat())].flatMap((stamp) => {
      const clearance = cleared.get(stamp);
      const audited = clearance && passedAt.get(clearance.id);
      if (bad.includes(stamp)) return `${stamp} was live with bad rows`;
      if (!clearance || clearance.at > at) return `${stamp} was live without leave`;
      return audited && audited <= at ? [] : `${stamp} was live before an audit had passed it`;
    }),
  );
  return [...new Set(faults)];
}

function mixed({ shape, gate }: StampedPipeline, changes: Change[]): string[] {
  const names = Object.keys(shape.tables);
  return changes
    .filter(({ tables }) => !names.every((name) => tables[name]) || !isOneVersion(Object.values(tables)))
    .map(({ tables }) => `one commit left ${gate.target} with ${JSON.stringify(tables).slice(-300)}`);
}

/** No load is there twice, and none goes live twice: the workload never publishes again what it took back. */
function doubled({ gate }: StampedPipeline, changes: Change[]): string[] {
  const faults = changes.flatMap(({ tables }, at) =>
    Object.entries(tables).flatMap(([name, stamps]) => {
      const byKey = [...groupBy(stamps, (stamp) => stamp.split("/")[0])];
      const twice = byKey.flatMap(([key, rows]) => (rows.length > ROWS_PER_LOAD ? `holds ${key} twice` : []));
      const isRepeat = String(changes[at - 1]?.tables[name]) === String(stamps);
      return [...twice, ...(isRepeat ? [`was given ${stamps.at(-1)} twice`] : [])].map(
        (fault) => `${gate.target}.${name} ${fault}`,
      );
    }),
  );
  return [...new Set(faults)];
}

/** Each table must have gone through exactly the states that Tidegate reported. */
function misreported({ shape, history, gate, surprises }: StampedPipeline, changes: Change[]): string[] {
  const differences = Object.entries(shape.tables).flatMap(([name, load]) => {
    const reported = history.map((loads) => String(load === "swap" ? loads.slice(-1) : loads));
    const witnessed = changes.map(({ tables }) => String([...new Set(tables[name])]));
    const at = [...reported, undefined].findIndex((state, index) => state !== witnessed[index]);
    const [told, held] = [reported, witnessed].map((states) => states[at]?.slice(-60) ?? "nothing");
    return at < 0 ? [] : `change ${at} of ${gate.target}.${name} was ${held}, and was reported as ${told}`;
  });
  return [...surprises, ...differences];
}

/** Judges a run by what the warehouse witnessed, once Tidegate has come to rest. */
export async function judge(evidence: Evidence): Promise<Verdict> {
  const stuck = await unfinished(evidence);
  const audits = await sql<{ id: string; at: Date }>(
    evidence.databaseUrl,
    "SELECT publish_id AS id, min(finished_at) - interval '1 ms' AS at FROM audits WHERE passed GROUP BY 1",
  );
  const passedAt = new Map(audits.map(({ id, at }) => [id, at]));
  const verdict = { ...structuredClone(KEPT), stuck, lost: await lostEvents(evidence) };
  for (const pipeline of evidence.pipelines) {
    const changes = await witnessedChanges(evidence.warehouse, pipeline.gate.target);
    verdict.ungated.push(...ungated(pipeline, changes, passedAt));
    verdict.mixed.push(...mixed(pipeline, changes));
    verdict.doubled.push(...doubled(pipeline, changes));
    verdict.misreported.push(...misreported(pipeline, changes));
  }
  return verdict;
}
